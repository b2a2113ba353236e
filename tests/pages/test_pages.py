import re

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from graphsum import Summarizer, read_corpus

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


def test_a_checkpoints_page_shows_attention_and_central_positions(
    cli, browser, trained, newsroom, tmp_path
):
    corpus, page = newsroom / "dev.jsonl", tmp_path / "page.html"
    cli("summarize", corpus, "--model", trained, "--limit", 1, "--html", page)
    summarizer, cluster = Summarizer.load(trained), next(iter(read_corpus(corpus)))
    focus = summarizer.focus(cluster, *summarizer.summarize_corpus([cluster]))
    browser.get(page.as_uri())
    rows = zip(find(browser, ".row"), find(browser, ".sentence"), strict=True)
    for (row, sentence), attention, centres in zip(rows, *focus[1:], strict=True):
        cells = find(row, ".cell")
        shown = [cell.get_attribute("title").split(": ")[1] for cell in cells]
        assert shown == [f"{weight:.1%}" for weight in attention]
        for dot, centre in zip(find(row, ".centre"), centres, strict=True):
            under = cells[min(round(centre), len(cells) - 1)]
            box = (under if centre < len(cells) else find(row, ".outside")[0]).rect
            assert (
                box["x"] - 1 <= dot.rect["x"] + dot.rect["width"] / 2 <= box["x"] + box["width"] + 1
            )
        row.click()
        assert (find(browser, ".row.lit"), find(browser, ".sentence.lit")) == ([row], [sentence])
