"""One document, saved in four formats, gives the same figures, units, signs and negations."""

import io
import random
import runpy
from dataclasses import replace
from pathlib import Path

import docx
import pytest

from graphsum.corpus.document import Block, Cell, Kind, Span, Style
from graphsum.corpus.document_formats import markdown, pdf, web, word

from_blocks = runpy.run_path(str(Path(__file__).with_name("pdf_writer.py")))["from_blocks"]

UP, DOWN = Style.SUPERSCRIPT, Style.SUBSCRIPT
COLUMNS = ("Site", "Amount")


def amount(chance):
    """Its spans, and the text that they must give, which is spelled out independently."""
    number, digit = chance.randint(2, 9999), chance.randint(2, 9)
    raised, lowered = "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit], "₀₁₂₃₄₅₆₇₈₉"[digit]
    plain = chance.choice(["−%d °C", "%d µg", "£%d.50", "8±%d mm", "%d%%", "<%d km"]) % number
    return chance.choice([
        ([Span(plain)], plain),
        ([Span(f"{number} × 10"), Span(f"{digit}", UP), Span(" l")], f"{number} × 10{raised} l"),
        ([Span("10"), Span(f"−{digit}", UP), Span(" g")], f"10⁻{raised} g"),
        ([Span(f"{number} t of NO"), Span(f"{digit}", DOWN)], f"{number} t of NO{lowered}"),
        ([Span("£"), Span(f"{digit}", Style.STRUCK), Span(f"{number}")], f"£{number}"),
    ])  # fmt: skip


def sentence(chance, kind):
    start = chance.choice(["The weir", "Our pump", "The north basin"])
    spans, text = amount(chance)
    verb, said = chance.choice([
        ([Span(" does not reach ")], " does not reach "),
        ([Span(" will "), Span("never", Style.STRUCK), Span(" reach ")], " will reach "),
    ])  # fmt: skip
    return Block(kind, (Span(start), *verb, *spans, Span(" now."))), f"{start}{said}{text} now."


def row(chance, site):
    spans, text = amount(chance)
    cells = (Cell("Site", (Span(site),)), Cell("Amount", tuple(spans)))
    return Block(Kind.TABLE_ROW, cells=cells), f"Site: {site}; Amount: {text}."


def report(chance):
    def some(kind):
        return [sentence(chance, kind) for _ in range(chance.randint(2, 3))]

    table = [row(chance, site) for site in ("Ammel", "Brack", "Corve")]
    parts = chance.sample([some(Kind.PARAGRAPH), some(Kind.LIST_ITEM), table], 3)
    heading = Block(Kind.HEADING, (Span("Water report"),), level=1), "Water report"
    return zip(heading, *(pair for part in parts for pair in part), strict=True)


def marked(spans, struck):
    forms = {Style.PLAIN: "%s", UP: "<sup>%s</sup>", DOWN: "<sub>%s</sub>", Style.STRUCK: struck}
    return "".join(forms[span.style] % span.text.replace("<", "&lt;") for span in spans)


def written(blocks, forms, header, struck):
    text, before = "", None
    for block in blocks:
        if block.kind is not before and Kind.TABLE_ROW in (block.kind, before):
            text += header[0] % COLUMNS if block.cells else header[1]
        parts = [cell.spans for cell in block.cells] or [block.spans]
        text += forms[block.kind] % tuple(marked(spans, struck) for spans in parts)
        before = block.kind
    return text.encode()


def as_html(blocks):
    forms = {
        Kind.HEADING: "<nav>Home</nav><main><h1>%s</h1>",
        Kind.PARAGRAPH: "<p>%s</p>",
        Kind.LIST_ITEM: "<ul><li>%s</li></ul>",
        Kind.TABLE_ROW: "<tr><td>%s<td>%s",
    }
    return written(blocks, forms, ("<table><tr><th>%s<th>%s", "</table>"), "<del>%s</del>")


def as_markdown(blocks):
    forms = {
        Kind.HEADING: "# %s\n\n",
        Kind.PARAGRAPH: "%s\n\n",
        Kind.LIST_ITEM: "- %s\n\n",
        Kind.TABLE_ROW: "|%s|%s|\n",
    }
    return written(blocks, forms, ("|%s|%s|\n|-|-|\n", "\n"), "~~%s~~")


def as_word(blocks):
    def fill(paragraph, spans):
        for text, style in spans:
            font = paragraph.add_run(text).font
            font.strike = style is Style.STRUCK
            if style in (UP, DOWN):
                setattr(font, style.name.lower(), True)

    document, table = docx.Document(), None
    styles = {Kind.HEADING: "Heading 1", Kind.LIST_ITEM: "List Bullet"}
    for block in blocks:
        if not block.cells:
            fill(document.add_paragraph(style=styles.get(block.kind)), block.spans)
            continue
        if table is None:
            table = document.add_table(1, 2, "Light List")
            for cell, name in zip(table.rows[0].cells, COLUMNS, strict=True):
                cell.text = name
        for cell, (_, spans) in zip(table.add_row().cells, block.cells, strict=True):
            fill(cell.paragraphs[0], spans)
    document.save(content := io.BytesIO())
    return content.getvalue()


def as_pdf(blocks):
    """The writer draws no line through words, so struck ones are left out."""

    def kept(spans):
        return tuple(span for span in spans if span.style is not Style.STRUCK)

    return from_blocks(
        replace(b, spans=kept(b.spans), cells=tuple(Cell(c, kept(s)) for c, s in b.cells))
        for b in blocks
    )


@pytest.mark.parametrize(
    ("write", "reader"), [(as_html, web), (as_markdown, markdown), (as_word, word), (as_pdf, pdf)]
)
def test_every_format_gives_the_same_facts(write, reader):
    for seed in range(12):
        blocks, texts = report(random.Random(seed))
        document = reader.read(write(blocks), "report", None)
        assert [block.text for block in document.body] == list(texts)
        assert [block.kind for block in document.body] == [block.kind for block in blocks]
        assert not document.unread
