import re

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

MARKUP = "The </p><script>document.title = 'ran'</script> <img src=x> \"storm\" <Q> hit a town."


def find(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def test_a_click_on_a_sentence_lights_its_evidence(cli, browser, examples_folder, tmp_path):
    page = tmp_path / "page.html"
    cli("summarize", examples_folder / "harbour-flood", "--max_words", 100, "--html", page)
    assert not re.search(r"(src|href)=|url\(", page.read_text(encoding="utf-8"))
    browser.get(page.as_uri())
    assert len({node.get_attribute("fill") for node in find(browser, "circle")}) == 3
    assert len(find(browser, "path")) > 10
    assert not find(browser, ".lit")
    first, *others = find(browser, ".sentence")
    for sentence in [*others, first]:
        sentence.send_keys(Keys.ENTER) if sentence is first else sentence.click()
        [paragraph], [node] = find(browser, ".paragraph.lit"), find(browser, "circle.lit")
        assert sentence.text in paragraph.text
        assert node.get_attribute("data-places") == paragraph.get_attribute("data-places")
        assert find(browser, ".sentence.lit") == [sentence]


def test_a_document_stays_text(cli, browser, tmp_path):
    (tmp_path / "<b>.txt").write_text(MARKUP)
    cli("summarize", tmp_path / "<b>.txt", "--html", tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())
    assert (browser.title, find(browser, "img, b, q")) == ("Summary", [])
    assert find(browser, ".paragraph")[0].text == MARKUP


def test_the_comparison_starts_with_the_widest_gap_and_stays_text(cli, browser, tmp_path):
    files = {"a": f"rain fell\n{MARKUP}", "<b>": "rain fell\nno", "references": "rain\nhit a town"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    first, second, references = (tmp_path / name for name in files)
    cli("compare", first, second, "--references", references, "--html", tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())
    assert (browser.title, find(browser, "img, b")) == ("Comparison", [])
    shown = [paragraph.text for paragraph in find(browser, "article p")]
    assert shown[:3] == ["hit a town", MARKUP.replace("<Q> ", ""), "no"]
    assert len(find(browser, "svg circle")) == 4 * 2
