import re
from dataclasses import replace

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from graphsum import Cluster, Summarizer, read_corpus
from graphsum.extractive import Passage
from graphsum.summarizer.display.page import write_summary_page
from graphsum.summarizer.summary import Section, Sentence

pytestmark = pytest.mark.slow

MARKUP = "The </p><script>document.title = 'ran'</script> <img src=x> \"storm\" <Q> hit a town."


def find(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


@pytest.fixture
def show(browser, tmp_path):
    def open_page(summary):
        page = tmp_path / "page.html"
        write_summary_page(page, [(Cluster("0", ()), summary)], ["similarity"], [None], "lead", 1)
        browser.get(page.as_uri())

    yield open_page
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})


@pytest.mark.parametrize("media", ["screen", "print"])
def test_citations_and_notes_are_text_that_needs_no_click(show, browser, two_stories, media):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
    show(two_stories)
    assert find(browser, ".summary")[0].text.splitlines() == [
        "Flood",
        "A storm flooded 400 homes. [1][4] The ferry stopped. [1]",
        "Schools closed. [4]",
        "Comet",
        "A comet was found. [2]",
        "The sources seem to disagree",
        "[1] post.txt ¶1: A storm flooded 400 homes.",
        "[4] courier.txt ¶2: A storm flooded 450 homes.",
        "Sources",
        "[1] post.txt [2] sky.txt [4] courier.txt",
        "Left out, as part of no story told here",
        "[3] soup.txt",
    ]


def test_a_disputed_sentence_and_a_mark_light_their_paragraph(show, browser, two_stories):
    show(two_stories)
    find(browser, ".passage")[1].send_keys(Keys.ENTER)
    assert [lit.text for lit in find(browser, ".paragraph.lit")] == ["A storm flooded 450 homes."]
    find(browser, "circle[data-places='1.0']")[0].click()
    lit = find(browser, ".sentence.lit, .passage.lit, .paragraph.lit")
    assert [element.text for element in lit] == ["A comet was found."] * 2


def test_many_long_documents_with_long_names_fit_a_phone(show, browser, two_stories):
    phone = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    long = replace(two_stories.documents[0], name="x" * 90, paragraphs=("Rain fell.",) * 15)
    show(replace(two_stories, documents=(long,) * 200, stories=(), sections=()))
    assert browser.execute_script("return document.documentElement.scrollWidth") == 375
    marks = [mark.rect for mark in find(browser, "circle[data-places^='0.']")]
    assert marks[0]["x"] + marks[0]["width"] < marks[1]["x"]
    assert marks[-1]["x"] + marks[-1]["width"] < 375


def test_the_fragment_stands_alone_and_stays_text(two_stories):
    fragment = (
        replace(
            two_stories,
            sentences=(Sentence("<b>", ()),),
            documents=tuple(replace(document, name="<b>") for document in two_stories.documents),
            sections=(Section("<b>", (0, 1, 3), (1,)),),
            disagreements=((Passage("<b>", 0, 0), Passage("<b>", 3, 1)),),
        )
    )._repr_html_()
    assert fragment.count("&lt;b&gt;") == 10
    assert not re.search("<b>|<script|<style|<body|role=", fragment)


def test_a_click_on_a_sentence_lights_its_evidence(cli, browser, examples_folder, tmp_path):
    page = tmp_path / "page.html"
    cli("summarize", examples_folder / "harbour-flood", "--max_words", 100, "--html", page)
    assert not re.search(r"(src|href)=|url\(", page.read_text(encoding="utf-8"))
    browser.get(page.as_uri())
    assert len({node.value_of_css_property("stroke") for node in find(browser, "circle")}) == 3
    assert 3 <= len(find(browser, "path")) <= 10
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
