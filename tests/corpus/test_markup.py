"""Pages, Markdown and office files give what a reader of them sees, and say what they leave out."""

import datetime
import io
import random
import zipfile
from pathlib import Path

import pytest

from graphsum import UserError
from graphsum.corpus.document import Kind, Span, Style, as_text
from graphsum.corpus.document_formats import epub, markdown, opendocument, slides, web, word

INPUTS = Path(__file__).parents[1] / "inputs"
READERS = {
    ".html": web, ".md": markdown, ".docx": word, ".pptx": slides, ".odt": opendocument,
    ".epub": epub,
}  # fmt: skip


def read(content, kind, encoding=None):
    content = content.encode() if isinstance(content, str) else content
    return READERS[kind].read(content, "sample", encoding)


def lines(content, kind, encoding=None):
    return [block.text for block in read(content, kind, encoding).body]


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in parts.items():
            archive.writestr(zipfile.ZipInfo(path), text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def docx(body, styles="", prolog=""):
    """`[text]` stands for a run."""
    body = body.replace("[", "<r><t>").replace("]", "</t></r>")
    link = '<Relationship Type="x/officeDocument" Target="/word/document2.xml"/>'
    return zipped({
        "_rels/.rels": f"<Relationships>{link}</Relationships>",
        "word/document2.xml": f'{prolog}<document xmlns="w"><body>{body}</body></document>',
        "word/styles.xml": f'<styles xmlns="w">{styles}</styles>',
    })  # fmt: skip


def run(settings, text):
    return f"<r><rPr>{settings}</rPr><t>{text}</t></r>"


def odt(body):
    styles = (
        '<style name="up"><text-properties text-position="super 58%"/></style>'
        '<style name="cut"><text-properties text-line-through-style="solid"/></style>'
    )
    return zipped({
        "content.xml": f'<content xmlns="o">{styles}<body><text>{body}</text></body></content>',
        "meta.xml": "<meta><title>Weir</title></meta>",
    })  # fmt: skip


def book(first, extra=()):
    package = (
        "<package><metadata><title>Weir</title><creator>Ona Rell</creator><date>2031-05-04</date>"
        '</metadata><manifest><item id="b" href="a.xhtml"/><item id="a" href="z%201.xhtml"/>'
        '<item id="n" href="n.xhtml" properties="nav"/></manifest>'
        '<spine><itemref idref="n"/><itemref idref="a"/><itemref idref="b"/></spine></package>'
    )
    head = '<?xml version="1.0" encoding="utf-8"?><html><head><title/><script src="x"/></head>'
    return zipped({
        "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
        "b/p.opf": package,
        "b/z 1.xhtml": f"{head}<body>{first}</body></html>",
        "b/a.xhtml": "<p>The end.</p>",
        **dict(extra),
    })  # fmt: skip


# The phrases that a file's text has, and those that it has not
FILES = {
    "docx-symbol-font/trial.docx": (["50 μg", "−20 °C", "≥12 years", "8±2 beats"], []),
    "superscript-joins-number/reservoir.docx": (["4 × 10⁶ litres", "£250² a", "1987³"], []),
    "superscript-joins-number/reservoir.html": (["4 × 10⁶ litres", "$11⁹⁹", "1987³"], []),
    "superscript-joins-number/fraction.docx": (["needs 2/3 of"], []),
    "struck-out-text/minutes.docx": (["has rejected", "£65 thousand"], ["footpath"]),
    "struck-out-text/minutes.html": (["has rejected", "cost £65,000"], []),
    "struck-out-text/minutes.md": (["has rejected"], ["footpath"]),
    "html-article-in-parts/ferry.html": (["ninety years", "buy the boat"], ["Advert", "Home"]),
    "html-inline-words-dropped/notice.html": (
        ["on 4 May and reopen on 1 September", "Ilse Brannock,", "3 days", "the engineer on"],
        ["rights"],
    ),
    "html-inline-words-dropped/linked.html": (["On Friday the owners denied"], []),
    "html-next-story/ferry.html": (["Holm Sound"], ["eservoir"]),
    "html-reference-list/ferry.html": (["museum."], ["Retrieved", "[", "References"]),
    "markup-read-as-text/notes.md": (["The ferry made its"], ["<", "[", "+++", "Harbour log"]),
    "docx-tracked-changes/notice.docx": (
        ["is not safe", "take nine weeks", "on the council travel page", "free ferry", "gate"],
        ["two"],
    ),
    "html-declared-charset/russian.html": (["В посёлке Верхние Ольшаны открыли"], []),
    "html-declared-charset/japanese.html": (["霧見町で新しい図書館が開館した。"], []),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_keeps_its_facts(name):
    text = read((INPUTS / name).read_bytes(), Path(name).suffix).text
    present, absent = FILES[name]
    assert [phrase for phrase in present if text.count(phrase) != 1] == []
    assert [phrase for phrase in absent if phrase in text] == []


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("10|^−3| m|^2 |of CO|_2", "10⁻³ m² of CO₂"),
        ("1|^2|/|_3| cups", "1 2/3 cups"),
        ("the 21|^st|, 2|^n|, 10|^1.5|, V|_max", "the 21st, 2^n, 10^(1.5), V_max"),
        ("in 1987|^[3]| and 1990|^4,5", "in 1987 and 1990⁴,⁵"),
        ("safe |~and cheap|, at |~.7|.5", "safe, at .5"),
    ],
)
def test_formatting_becomes_text_that_says_the_same(marked, text):
    styles = {"^": Style.SUPERSCRIPT, "_": Style.SUBSCRIPT, "~": Style.STRUCK}
    parts = marked.split("|")
    assert as_text(Span(p[1:], styles[p[0]]) if p[0] in styles else Span(p) for p in parts) == text


ONE, TWO = "The weir at Ammel was rebuilt in stone last summer.", "Salmon have come back since."
PAGES = {
    "parts": f"<div class=text><p>{ONE}</div><div id=ad-1>Buy now.</div><div><p>{TWO}</div>",
    "two articles": f"<article><p>{ONE}</article><aside>Buy.</aside><article><p>{TWO}</article>",
    "story before": "<title>Weir | Post</title><article><h2>Mill</h2><p>It burned.</article>"
    f"<article><p>{ONE}<p>{TWO}<h2 class=noteref>Weir</h2></article>",
    "notes": f"<main><p>{ONE}<a href=#n1><sup>1</sup></a><p>{TWO}<h2>Notes</h2>"
    "<section role=doc-endnotes><ol><li>Rell, Weirs, 2001.</ol></section></main>",
    "sources": f"<p>{ONE}<p>{TWO}<h2>References</h2><ul><li>Rell, O. (2001). Weirs.</ul>",
    "layout": f"<table><tr><td><a href=/>Home</a><br><a href=/a>About</a><br><br><br>"
    f"<td>{ONE}<br><br>{TWO}</table>",
    "misleading name": f"<form><div class=sidebar-left><p>{ONE}<p>{TWO}</div></form>",
    "after the end": f"<html><body><p>{ONE}</p></body></html><p>{TWO}",
    "unclosed tags": f"<p>{ONE}</p>{'<font>' * 1500}{TWO}",
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_gives_its_story(name):
    assert lines(PAGES[name], ".html") == [ONE, TWO]


MARKUP = {
    '<p>It is <span style="text-decoration: line-through">not <b>at all</b></span> safe.': [
        "It is safe."
    ],
    "<p>Ask <a class=byline href=/o>Ona</a> <span hidden>not </span>at <label>noon</label>.": [
        "Ask Ona at noon."
    ],
    "<p>Add 1<math><mfrac><mn>1</mn><msup><mn>2</mn><mn>3</mn></msup></mfrac></math>.": [
        "Add 1 1/(2³)."
    ],
    "<table><tr><th rowspan=2>Weir<th colspan=2>Fish<tr><th>2030<th>2031"
    "<tr><td rowspan=2>Ammel<td>4<td>9<tr><td><td>7</table>": [
        "Weir: Ammel; Fish 2030: 4; Fish 2031: 9.",
        "Weir: Ammel; Fish 2031: 7.",
    ],
    "<table><tr><td>Name<td>Ona<tr><td>Age<td>30</table>": ["Name; Ona.", "Age; 30."],
}


@pytest.mark.parametrize("markup", MARKUP)
def test_html_reads_as_it_is_shown(markup):
    assert lines(f"<main>{markup}</main>", ".html") == MARKUP[markup]


def test_a_page_says_what_was_not_read():
    page = f"<main><p>{ONE} <math><mtable/></math><pre><code>x</code></pre><aside><p>Go.</aside>"
    assert read(page, ".html").unread == (
        "1 equation",
        "1 code listing",
        "the side boxes or comments",
    )


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (
            (
                '<script type="application/ld+json">{"@graph": [{"headline": "Weir", "author": '
                '[{"name": "Ona Rell"}], "datePublished": "2031-05-04"}]}</script><title>A</title>'
            ),
            ".html",
        ),
        (
            (
                "<title>Weir</title><meta name=author content='Ona Rell'><time datetime=2031-05-04>"
                "May</time><p>Shut until <time datetime=2032-01-01>January</time>."
            ),
            ".html",
        ),
        ('---\ntitle: "Weir"\nauthor: Ona Rell\ndate: 2031-05-04\n---\nText.', ".md"),
        (book(""), ".epub"),
    ],
    ids=["linked data", "tags", "front matter", "book"],
)
def test_the_stated_title_date_and_author_are_kept(content, kind):
    document = read(content, kind)
    assert (document.title, document.author) == ("Weir", "Ona Rell")
    assert document.date.date() == datetime.date(2031, 5, 4)


@pytest.mark.parametrize(
    ("head", "text", "saved", "flag"),
    [
        ('<meta http-equiv=Content-Type content="a; charset=koi8-r">', "Мост.", "koi8-r", None),
        ("<meta charset=iso-8859-2>", "Łódź ma nowy most.", "iso-8859-2", None),
        ("<meta charset=iso-8859-1>", "It’s €20 a day.", "cp1252", None),
        ("<meta charset=windows-1251>", "Мост открыт.", "utf-8", None),
        ("<!-- <meta charset=koi8-r> --><meta charset=cp1252>", "It’s €20 a day.", "cp1252", None),
        ("<meta charset=iso-8859-1>", "Łódź ma nowy most.", "cp1250", "cp1250"),
    ],
)
def test_a_page_is_read_in_its_declared_charset_unless_that_is_stale(head, text, saved, flag):
    page = f"<html><head>{head}</head><body><p>{text}</p></body></html>"
    assert lines(page.encode(saved), ".html", flag) == [text]


@pytest.mark.parametrize(
    "quoted",
    [
        "<blockquote type=cite><p>Monday.</p></blockquote>",
        "<div class=gmail_quote>Ona wrote:<blockquote>Monday.</blockquote></div>",
        "<div><div id=divRplyFwdMsg>From: Ona</div></div><p>Monday.</p>",
    ],
)
def test_an_earlier_mail_is_told_from_the_reply(quoted):
    reply, *earlier = web.blocks_of(f"<div>Cancelled.</div>{quoted}")
    assert (reply.kind, reply.text) == (Kind.PARAGRAPH, "Cancelled.")
    assert {block.kind for block in earlier} == {Kind.QUOTED_MAIL}


MARKDOWN = {
    "Open with `<!--`.\n\n[A link][1]<!-- x\n\ny -->.\n\n[1]: x\n\n<!-- Kept.": [
        "Open with <!--.",
        "A link.",
        "<!-- Kept.",
    ],
    "A List<String> of 4*5*6 <s> marks, <del>not</del> 10<sup>3</sup>.": [
        "A List<String> of 4*5*6 <s> marks, 10³."
    ],
    "In 1987[^a] at [[Ammel]], `[^a]`.\n\n[^a]: Log,\npage 2.\n\nThen.": [
        "In 1987 at Ammel, [^a].",
        "Then.",
    ],
}


@pytest.mark.parametrize("text", MARKDOWN)
def test_markdown_loses_its_markup_and_no_words(text):
    assert lines(text, ".md") == MARKDOWN[text]


BOX = "<txbxContent><p>[Box.]</p></txbxContent>"
STYLES = (
    '<style styleId="up"><rPr><vertAlign val="superscript"/></rPr></style>'
    '<style styleId="mark"><basedOn val="up"/></style>'
)
SYMBOL, MARK, NOT_STRUCK = '<rFonts ascii="Symbol"/>', '<rStyle val="mark"/>', '<strike val="0"/>'
WORD_BODIES = {
    "<p><moveFrom>[Old ]</moveFrom>[A ]<moveTo>[b]</moveTo></p>": ["A b"],
    "<p><r><instrText>PAGE</instrText><noBreakHyphen/></r>[4]</p>": ["-4"],
    "<p><pPr><rPr><del/></rPr></pPr>[One ]</p><p>[line.]</p><p>[B]</p>": ["One line.", "B"],
    f"<p>{run('<vanish/>', 'Hidden')}{run('<dstrike/>', 'No')}{run(NOT_STRUCK, 'A')}</p>": ["A"],
    f"<p>[A ]<Choice>{BOX}</Choice><Fallback>{BOX}</Fallback>[b.]</p>": ["Box.", "A b."],
    f"<p>[5 ]{run(SYMBOL, 'm')}[m, 10]{run(MARK, '4')}</p>": ["5 μm, 10⁴"],
    "<p>[1]<oMath><f><num>[2]</num><den>[3]</den></f></oMath>[ m]</p>": ["1 2/3 m"],
    "<tbl><tr><trPr><tblHeader/></trPr><tc><p>[A]</p></tc><tc><p>[B]</p></tc></tr>"
    "<tr><tc><p>[5]</p></tc><tc><p><ins>[6]</ins></p></tc></tr>"
    "<tr><tc><tcPr><vMerge/></tcPr><p/></tc><tc><p>[7]</p></tc></tr></tbl>": [
        "A: 5; B: 6.",
        "A: 5; B: 7.",
    ],
}


@pytest.mark.parametrize("body", WORD_BODIES)
def test_word_reads_as_it_is_shown_with_all_changes_accepted(body):
    assert lines(docx(body, STYLES), ".docx") == WORD_BODIES[body]


def test_word_says_what_was_not_read():
    body = '<p>[Take 5]<r><sym font="Own" char="F041"/></r>[0 or ]<oMath><m/></oMath></p>'
    document = read(docx(body), ".docx")
    assert document.text == "Take 5[symbol]0 or [equation]"
    assert document.unread == ("1 symbol", "1 equation")


def presentation():
    import pptx

    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Weir"
    paragraph = slide.placeholders[1].text_frame.paragraphs[0]
    for text, settings in [
        ("Not ", {"strike": "sngStrike"}),
        ("10", {}),
        ("6", {"baseline": "30000"}),
    ]:
        piece = paragraph.add_run()
        piece.text = text
        piece.font._element.attrib.update(settings)
    table = slide.shapes.add_table(2, 2, 0, 0, 9000, 9000).table
    for cell, text in zip(table.iter_cells(), ["Fish", "Count", "Eel", "4"], strict=True):
        cell.text = text
    slide.notes_slide.notes_text_frame.text = TWO
    deck.slides.add_slide(deck.slide_layouts[1]).element.set("show", "0")
    deck.save(content := io.BytesIO())
    return content.getvalue()


def test_slides_give_their_shapes_and_notes():
    document = read(presentation(), ".pptx")
    assert [(block.kind, block.text) for block in document.body] == [
        (Kind.HEADING, "Weir"),
        (Kind.LIST_ITEM, "10⁶"),
        (Kind.TABLE_ROW, "Fish: Eel; Count: 4."),
        (Kind.PARAGRAPH, TWO),
    ]
    assert document.unread == ("1 hidden slide",)


def test_opendocument_reads_as_it_is_shown():
    row = f"<table-row>{'<table-cell><p>%s</p></table-cell>' * 2}</table-row>"
    body = (
        "<tracked-changes><p>Old.</p></tracked-changes><h>Weir</h><p>It is <span style-name='cut'>"
        "not </span>10<span style-name='up'>6</span><s/>m<note><note-citation>1</note-citation>"
        "<note-body><p>Log.</p></note-body></note> long.</p><table><table-header-rows>"
        f"{row % ('Fish', 'Count')}</table-header-rows>{row % ('Eel', 4)}</table>"
    )
    assert lines(odt(body), ".odt") == ["Weir", "It is 10⁶ m long.", "Fish: Eel; Count: 4."]


def test_a_book_is_read_in_the_order_of_its_spine():
    chapter = (
        '<p>In 1987<a epub:type="noteref">3</a>.</p><aside epub:type="footnote"><p>Log.</p></aside>'
    )
    assert lines(book(chapter), ".epub") == ["In 1987.", "The end."]


LOCK = {"META-INF/encryption.xml": '<e><CipherReference URI="b/a.xhtml"/></e>'}


@pytest.mark.parametrize(
    ("content", "kind", "message"),
    [
        (docx("<altChunk/>"), ".docx", "save it again as .docx"),
        (odt(""), ".pptx", "save it again as .pptx"),
        (book("", LOCK), ".epub", "copy protection"),
        ("<div>" * 5000 + "Lost.", ".html", "nested too deeply"),
    ],
    ids=["word", "slides", "book", "page"],
)
def test_what_cannot_be_read_is_refused_with_the_cause(content, kind, message):
    with pytest.raises(UserError, match=f"sample.*{message}"):
        read(content, kind)


def test_nothing_outside_the_file_is_read(tmp_path):
    (tmp_path / "other.txt").write_text("Outside.")
    prolog = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(UserError, match="not a readable Word file"):
        read(docx("<p>[&e;]</p>", prolog=prolog), ".docx")


WRITERS = {
    ".html": lambda text: f"<p>{text}</p>".encode(),
    ".md": str.encode,
    ".docx": lambda text: docx(f"<p>[{text}]</p>"),
    ".odt": lambda text: odt(f"<p>{text}</p>"),
    ".epub": book,
}


@pytest.mark.parametrize(
    ("kind", "limit"),
    [*((kind, "MAX_CHARACTERS") for kind in WRITERS), (".docx", "MAX_FILE_BYTES")],
)
def test_a_file_over_a_limit_is_refused(kind, limit, monkeypatch):
    monkeypatch.setattr(f"graphsum.corpus.oversize.{limit}", 3000)
    assert lines(WRITERS[kind](ONE), kind)[0] == ONE
    with pytest.raises(UserError, match="over the limit"):
        read(WRITERS[kind](ONE * 100), kind)


@pytest.mark.parametrize("kind", WRITERS)
def test_damaged_markup_gives_text_or_a_user_error(kind):
    chance = random.Random(kind)
    pieces = [
        "<table>", "<tr>", "<td rowspan=2>", "<th colspan=²>", "</table>", "<math>", "<mfrac>",
        "<p/>", "<tc/>", "<sup>", "<h2>", "<pre>", "<main>", "<a href=#>", "<o:p>", "<li>", "[^a]",
        "Word.", "\n\n", "|", "&#xD800;", "\x0b", "<s/>", "<article>", "<caption>",
    ]  # fmt: skip
    for _ in range(150):
        try:
            text = read(WRITERS[kind]("".join(chance.choices(pieces, k=8))), kind).text
        except UserError as error:
            text = str(error)
            assert "sample" in text
        text.encode()  # no half of a surrogate pair
