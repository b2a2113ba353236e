"""An HTML tree to blocks. Every format with markup is turned into such a tree first."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from graphsum.corpus import oversize
from graphsum.corpus.document import ASIDES, Block, Cell, Document, Kind, Span, Style, as_text
from graphsum.corpus.document_formats import equations
from graphsum.corpus.document_formats.trees import Element, local_name, text_of
from graphsum.runtime.errors import required_packages

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_KINDS = {
    **dict.fromkeys(HEADINGS, Kind.HEADING),
    "summary": Kind.HEADING,
    "li": Kind.LIST_ITEM,
    "blockquote": Kind.QUOTATION,
    "caption": Kind.CAPTION,
    "figcaption": Kind.CAPTION,
}
BLOCK_TAGS = {
    *_KINDS, "address", "article", "aside", "body", "center", "dd", "details", "dialog", "div",
    "dl", "dt", "fieldset", "figure", "footer", "form", "header", "hr", "legend", "main", "menu",
    "nav", "ol", "p", "pre", "section", "table", "td", "th", "tr", "ul",
}  # fmt: skip
_UNSEEN = {
    "title", "script", "style", "template", "noscript", "svg", "select", "textarea", "rt", "rp",
    "iframe", "video", "audio", "canvas",
}  # fmt: skip
_STYLES = {
    "sup": Style.SUPERSCRIPT,
    "sub": Style.SUBSCRIPT,
    **dict.fromkeys(["s", "del", "strike"], Style.STRUCK),
}
_CSS_STYLES = {
    "line-through": Style.STRUCK,
    "vertical-align:super": Style.SUPERSCRIPT,
    "vertical-align:sub": Style.SUBSCRIPT,
}
# Roles, EPUB's types, and the classes that wikis and site generators give
_NOTES = {
    "doc-footnote", "doc-endnote", "doc-endnotes", "doc-bibliography", "footnote", "footnotes",
    "endnote", "endnotes", "bibliography", "references", "reflist", "ref-list",
    "footnote-definition",
}  # fmt: skip
_NOTE_MARKS = {
    "doc-noteref", "noteref", "footnote-ref", "footnote-reference", "doc-backlink", "headerlink",
    "mw-editsection", "doc-pagebreak", "pagebreak",
}  # fmt: skip
_SOURCES_HEADING = re.compile(r"[\d. ]*(references|bibliography|works cited)", re.IGNORECASE)
_SOURCE = re.compile(r"\b(1[5-9]|20)\d\d|https?://")
_CAPTIONS = {"wp-caption-text", "thumbcaption"}
QUOTED_MAIL = "quoted-mail"  # a role that the reader of mail gives
_MAX_COLUMNS = 100  # that one cell may span
_PLACE_COST = 10  # in characters, so that a few merged cells cannot fill the memory


def to_document(root: Element, name: object) -> Document:
    """An element `<unread what="chart">` stands for what a reader could not turn into text."""
    walker = _Walker(name)
    sections: list[list[Block]] = [[]]
    for block in walker.blocks(root, _Context()):
        if block.kind is Kind.HEADING and sections[-1]:
            sections.append([])
        sections[-1].append(block)
    blocks = sections[0]
    for section in sections[1:]:
        is_notes = _is_notes(section[0], section[1:])
        blocks += [replace(b, kind=Kind.FOOTNOTE, level=0) if is_notes else b for b in section]
    unread = (f"{count} {what}{'s' * (count > 1)}" for what, count in walker.unread.items())
    return Document(tuple(blocks), unread=tuple(unread))


def _is_notes(heading: Block, blocks: list[Block]) -> bool:
    """All that is under the heading is marked as notes, or is a list of dated sources."""
    has_sources = _SOURCES_HEADING.fullmatch(heading.text)
    return bool(blocks) and all(
        block.kind is Kind.FOOTNOTE
        or (has_sources and block.kind is Kind.LIST_ITEM and _SOURCE.search(block.text))
        for block in blocks
    )


def labels(element: Element) -> set[str]:
    return {word for key in ("role", "epub:type", "class") for word in element.get(key, "").split()}


def is_unseen(element: Element) -> bool:
    if element.tag in _UNSEEN:
        return True
    is_hidden = element.get("hidden") not in (None, "until-found")
    is_hidden = is_hidden or "display:none" in _css(element)
    # Typeset equations come twice: as MathML for screen readers, and as a picture of spans.
    return (is_hidden and element.find("math") is None) or "katex-html" in labels(element)


def _css(element: Element) -> str:
    return element.get("style", "").replace(" ", "").lower()


class _Context(NamedTuple):
    kind: Kind = Kind.PARAGRAPH
    level: int = 0
    style: Style = Style.PLAIN
    keeps_lines: bool = False

    def inside(self, element: Element) -> "_Context":
        tag, names = element.tag, labels(element)
        kind = _KINDS.get(tag, self.kind)
        if self.kind in ASIDES:
            kind = self.kind
        elif QUOTED_MAIL in names:
            kind = Kind.QUOTED_MAIL
        elif tag in BLOCK_TAGS and names & _NOTES:
            kind = Kind.FOOTNOTE
        elif names & _CAPTIONS:
            kind = Kind.CAPTION
        level = int(tag[1]) if tag in HEADINGS else self.level
        return _Context(kind, level, self._style(element, names), self.keeps_lines or tag == "pre")

    def _style(self, element: Element, names: set[str]) -> Style:
        if self.style in (Style.STRUCK, Style.NOTE_MARK):
            return self.style
        is_mark = "#" in element.get("href", "") and (
            self.style is Style.SUPERSCRIPT
            or _is_wholly(element, "sup")
            or text_of(element) in ("#", "§", "¶")  # a heading's link to itself
        )
        if is_mark or names & _NOTE_MARKS:
            return Style.NOTE_MARK
        css = _css(element)
        stated = (style for rule, style in _CSS_STYLES.items() if rule in css)
        return next(stated, _STYLES.get(element.tag, self.style))


class _Walker:
    def __init__(self, name: object) -> None:
        self.unread: Counter[str] = Counter()
        self._name = name
        self._characters = 0

    def blocks(self, root: Element, outer: _Context) -> Iterator[Block]:
        """Without recursion: old pages nest a thousand unclosed tags."""
        with required_packages():
            from lxml import etree

        contexts = [outer]
        spans: list[Span] = []
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if element.tag in BLOCK_TAGS and not is_unseen(element):
                yield from _paragraphs(spans, contexts[-1])
                spans = []
            if event == "end":
                contexts.pop()
                spans += self._spans("" if element is root else element.tail, contexts[-1])
                continue
            contexts.append(context := contexts[-1].inside(element))
            if (text := self._in_place_of(element, context)) is not None:
                spans.append(Span(text, context.style))
                walk.skip_subtree()
            elif element.tag == "table" and _holds_data(element) and context.kind not in ASIDES:
                yield from self._table(element, context)
                walk.skip_subtree()
            else:
                spans += self._spans(element.text, context)
        yield from _paragraphs(spans, outer)

    def _spans(self, text: str | None, context: _Context) -> list[Span]:
        if not text:
            return []
        self._count(len(text))
        text = text.replace("\xad", "").replace("\r", "")
        return [Span(text if context.keeps_lines else text.replace("\n", " "), context.style)]

    def _count(self, characters: int) -> None:
        self._characters += characters
        oversize.check_characters(self._characters, self._name)

    def _in_place_of(self, element: Element, context: _Context) -> str | None:
        """The text of an element that is not read child by child."""
        tag = local_name(element)
        if is_unseen(element):
            return ""
        if tag == "br":
            return "\n"
        if tag == "img" and labels(element) & {"math", "latex", "tex", "emoji"}:
            return element.get("alt", "")
        if tag in ("math", "oMath"):
            try:
                line = equations.one_line(element).strip()
            except (ValueError, RecursionError):
                return self._missed("equation", context, "[equation]")
            before = element.getprevious()
            text = element.getparent().text if before is None else before.tail or text_of(before)
            return f" {line}" if (text or "")[-1:].isdigit() and line[:1].isdigit() else line
        if tag == "pre" and (element.find("code") is not None or _is_highlighted(element)):
            return self._missed("code listing", context)
        if tag in ("unread", "object", "embed"):
            what = element.get("what", "embedded object")
            return self._missed(what, context, f"[{what}]" if element.get("marked") else " ")
        return None

    def _missed(self, what: str, context: _Context, placeholder: str = "") -> str:
        if context.style is not Style.STRUCK and context.kind not in ASIDES:
            self.unread[what] += 1
        return placeholder

    def _table(self, table: Element, context: _Context) -> Iterator[Block]:
        for caption in table.findall("caption"):
            yield from self.blocks(caption, context)
        rows = [row for row in table.iter("tr") if not is_unseen(row)]
        grid = list(self._grid(rows))
        spans = {
            cell: self._cell(cell, context.inside(row)) for row in rows for cell in _cells(row)
        }
        headers = _header_rows(grid)
        names: dict[int, dict[str, None]] = {}  # of each column, from the top and without repeats
        for index, cells in enumerate(grid):
            if index < headers and len(set(cells.values())) > 1:
                for column, cell in cells.items():
                    names.setdefault(column, {})[as_text(spans[cell])] = None
                continue
            is_banner = len(set(cells.values())) == 1 < len(cells)
            named = tuple(
                Cell("" if is_banner else " ".join(names.get(column, ())).strip(), spans[cell])
                for column, cell in cells.items()
                if cells.get(column - 1) is not cell
            )
            self._count(sum(len(cell.column) for cell in named))
            yield Block(Kind.TABLE_ROW, cells=named)

    def _cell(self, cell: Element, context: _Context) -> tuple[Span, ...]:
        blocks = self.blocks(cell, context)
        return tuple(span for block in blocks for span in (*block.spans, Span(" ")))

    def _grid(self, rows: list[Element]) -> Iterator[dict[int, Element]]:
        """The cell in each column of each row. A merged cell is in all that it covers."""
        above: dict[int, Element] = {}
        last_row: dict[Element, int] = {}
        sizes = {cell: len(text_of(cell)) for row in rows for cell in _cells(row)}
        for index, row in enumerate(rows):
            cells = {column: cell for column, cell in above.items() if last_row[cell] >= index}
            self._count(sum(_PLACE_COST + sizes[cell] for cell in cells.values()))
            column = 0
            for cell in _cells(row):
                while column in cells:
                    column += 1
                last_row[cell] = index + _extent(cell, "rowspan") - 1
                width = min(_extent(cell, "colspan"), _MAX_COLUMNS)
                shown = above.get(column, cell) if cell.get("continues") else cell
                self._count(_PLACE_COST * width + (0 if shown is cell else sizes[shown]))
                cells |= dict.fromkeys(range(column, column + width), shown)
            yield (above := dict(sorted(cells.items())))


def _paragraphs(spans: list[Span], context: _Context) -> Iterator[Block]:
    """An empty line starts a new paragraph."""
    paragraphs: list[list[Span]] = [[]]
    last_line_is_empty = False
    for text, style in spans:
        for line in re.findall(r"\n|[^\n]+", text):
            if line == "\n" and last_line_is_empty:
                paragraphs.append([])
            else:
                paragraphs[-1].append(Span(line, style))
            last_line_is_empty = line == "\n" or (last_line_is_empty and line.isspace())
    level = context.level if context.kind is Kind.HEADING else 0
    for paragraph in paragraphs:
        if any(span.text.strip() for span in paragraph):
            yield Block(context.kind, tuple(paragraph), level=level)


def _is_highlighted(pre: Element) -> bool:
    return bool((labels(pre) | labels(pre.getparent())) & {"highlight", "programlisting"})


def _is_wholly(element: Element, *tags: str) -> bool:
    marked = "".join(text_of(part) for part in element.iter(*tags))
    return marked.replace(" ", "") == text_of(element).replace(" ", "")


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row.iter("td", "th") if not is_unseen(cell)]


def _extent(cell: Element, direction: str) -> int:
    stated = cell.get(direction, "").strip()[:6]
    return max(int(stated), 1) if stated.isdecimal() else 1


def _holds_data(table: Element) -> bool:
    """Old pages and most mail use tables for their layout."""
    if table.get("role") == "presentation" or table.find(".//table") is not None:
        return False
    if not _is_wholly(table, "td", "th", "caption") or table.xpath(".//td[not(parent::tr)]"):
        return False  # damaged: its rows do not hold all of its text
    if not any(sum(bool(text_of(cell)) for cell in _cells(row)) > 1 for row in table.iter("tr")):
        return False
    return table.find(".//th") is not None or not table.xpath(
        ".//td[.//h1 or .//h2 or .//h3 or count(.//p | .//br | .//li | .//div) > 2]"
    )


def _header_rows(grid: list[dict[int, Element]]) -> int:
    """How many rows at the top name the columns."""
    for index, cells in enumerate(grid):
        filled = [cell for cell in cells.values() if text_of(cell)]
        if not all(cell.tag == "th" or cell.xpath("../parent::thead") for cell in filled):
            return index or int(len(grid) > 1 and _looks_like_header(grid))
    return 0


def _looks_like_header(grid: list[dict[int, Element]]) -> bool:
    """It alone is bold, or it has words above figures. Two plain columns may be keys and values."""
    first, second = ([*row.values()] for row in grid[:2])
    if all(_is_wholly(cell, "b", "strong") for cell in first):
        return not all(_is_wholly(cell, "b", "strong") for cell in second)
    has_figures = [bool(re.search(r"\d", " ".join(map(text_of, row)))) for row in (first, second)]
    return len(first) > 2 and has_figures == [False, True]
