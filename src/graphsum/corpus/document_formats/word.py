"""A Word file as it reads with all changes accepted.

Its XML is turned into HTML here, because mammoth and python-docx each leave out equations and
fields. Mammoth gives the table of the symbol fonts.
"""

import re
from dataclasses import replace

from graphsum.corpus.document import Document
from graphsum.corpus.document_formats.html_blocks import to_document
from graphsum.corpus.document_formats.trees import (
    Archive,
    Element,
    add,
    attribute,
    beside,
    local_name,
    new_element,
    opened,
    text_of,
)
from graphsum.runtime.errors import required_packages

# Deleted and moved-away text, the second copy of a text box, ruby, and formatting
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "rPr", "pPr", "sdtPr", "tblPr", "trPr", "tcPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_TAGS = {"br": "br", "cr": "br", "tbl": "table", "tr": "tr"}
_UNREAD = {"chart": "chart", "relIds": "diagram", "object": "embedded object"}
_SYMBOL_FONTS = {"Symbol", "Wingdings", "Wingdings 2", "Wingdings 3", "Webdings"}
_PARAGRAPH_STYLES = {
    "title": "h1",
    "caption": "figcaption",
    "quote": "blockquote",
    "intense quote": "blockquote",
    **{f"heading {level}": f"h{min(level, 6)}" for level in range(1, 10)},
}
_OFF = ("0", "false", "off")
MAX_STYLE_DEPTH = 20


def read(content: bytes, name: object, encoding: str | None) -> Document:
    with opened(content, name, "Word file", ".docx") as archive:
        links = archive.xml("_rels/.rels")
        [main] = (link for link in links if link.get("Type", "").endswith("/officeDocument"))
        path = beside("", main.get("Target"))
        [body] = archive.xml(path).findall("{*}body")
        converter = _Converter(archive.optional_xml(beside(path, "styles.xml")))
        page = new_element("body")
        converter.convert(body, page)
        for notes in ("footnotes.xml", "endnotes.xml"):
            part = archive.optional_xml(beside(path, notes))
            converter.convert(part, add(page, "div", role="doc-footnote"))
        return with_properties(to_document(page, name), archive)


def with_properties(document: Document, archive: Archive) -> Document:
    """The date of creation is not taken: it is often that of a template."""
    core = archive.optional_xml("docProps/core.xml")
    title, author = text_of(core.find("{*}title")), text_of(core.find("{*}creator"))
    return replace(document, title=title, author=author)


def add_text(parent: Element, text: str, font: str) -> None:
    """A symbol font draws μ for the letter m, or for a character of the private use area."""
    if font not in _SYMBOL_FONTS and not re.search("[\uf000-\uf0ff]", text):
        add(parent, "span", text)
        return
    with required_packages():
        from mammoth.docx.dingbats import dingbats

    for character in text:
        is_private = "\uf000" <= character <= "\uf0ff"
        if code := dingbats.get((font, ord(character) % 0x100 if is_private else ord(character))):
            add(parent, "span", chr(code))
        elif is_private:
            add(parent, "unread", what="symbol", marked="yes")
        else:
            add(parent, "span", character)


class _Converter:
    def __init__(self, styles: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._unfinished: list[Element] = []  # of a paragraph whose end was deleted

    def convert(self, source: Element, parent: Element, font: str = "") -> None:
        for element in list(source):
            tag = local_name(element)
            if tag in _UNSEEN or (tag == "sdt" and _is_on(element, "{*}sdtPr/{*}showingPlcHdr")):
                continue
            if tag == "p":
                self._paragraph(element, parent)
            elif tag == "r":
                self._run(element, parent)
            elif tag == "tc":
                self._cell(element, parent)
            elif tag in ("t", "sym", *_CHARACTERS):
                add_text(parent, _characters(element), attribute(element, "font") or font)
            elif tag in _UNREAD:
                add(parent, "unread", what=_UNREAD[tag], marked="yes" if tag == "object" else "")
            elif tag == "oMath":
                element.tail = None
                parent.append(element)
            elif tag == "txbxContent":  # before its paragraph, and not in the middle of a sentence
                paragraph = parent.xpath("ancestor-or-self::*[@paragraph]")[-1]
                paragraph.addprevious(box := new_element("div"))
                self.convert(element, box)
            elif tag == "altChunk":
                raise ValueError("text in another format, which Word converts when it saves")
            else:
                self.convert(element, add(parent, _TAGS[tag]) if tag in _TAGS else parent, font)

    def _lineage(self, style_id: str) -> list[Element]:
        """A style, then those that it is based on."""
        styles: list[Element] = []
        while style_id and style_id in self._styles and len(styles) < MAX_STYLE_DEPTH:
            styles.append(self._styles[style_id])
            style_id = _value(styles[-1], "{*}basedOn")
        return styles

    def _paragraph(self, source: Element, parent: Element) -> None:
        styles = self._lineage(_value(source, "{*}pPr/{*}pStyle"))
        names = [_value(style, "{*}name").lower() for style in styles]
        if names and re.fullmatch(r"toc \d", names[0]):
            return
        numberings = (_value(owner, "{*}pPr/{*}numPr/{*}numId") for owner in (source, *styles))
        default = "p" if next(filter(None, numberings), "0") == "0" else "li"
        tag = next((_PARAGRAPH_STYLES[n] for n in names if n in _PARAGRAPH_STYLES), default)
        role = "doc-bibliography" if "bibliography" in names else ""
        paragraph = add(parent, tag, paragraph="yes", role=role)
        paragraph.extend(self._unfinished)
        self._unfinished = []
        self.convert(source, paragraph)
        if any(source.find(f"{{*}}pPr/{{*}}rPr/{{*}}{t}") is not None for t in ("del", "moveFrom")):
            self._unfinished = list(paragraph)

    def _run(self, source: Element, parent: Element) -> None:
        settings: dict[str, Element] = {}
        for owner in (source, *self._lineage(_value(source, "{*}rPr/{*}rStyle"))):
            for setting in owner.iterfind("{*}rPr/*"):
                settings.setdefault(local_name(setting), setting)
        values = {name: attribute(setting, "val") for name, setting in settings.items()}
        on = {name for name, value in values.items() if value not in _OFF}
        if "vanish" in on:
            return
        shift = values.get("position", "0") if text_of(source).isdigit() else "0"
        tags = {
            "s": on & {"strike", "dstrike"},
            "sup": values.get("vertAlign") == "superscript" or re.match(r"[4-9]|\d\d", shift),
            "sub": values.get("vertAlign") == "subscript",
            "b": "b" in on,
        }
        for tag in filter(tags.get, tags):
            parent = add(parent, tag)
        self.convert(source, parent, attribute(settings.get("rFonts"), "ascii"))

    def _cell(self, source: Element, row: Element) -> None:
        source_row = next(source.iterancestors("{*}tr"))
        if not len(row) and (skipped := _value(source_row, "{*}trPr/{*}gridBefore")):
            add(row, "td", colspan=skipped)
        cell = add(row, "td", colspan=_value(source, "{*}tcPr/{*}gridSpan"))
        if _is_on(source_row, "{*}trPr/{*}tblHeader") or (
            row.getprevious() is None and self._has_header_style(source_row.getparent())
        ):
            cell.tag = "th"
        merge = source.find("{*}tcPr/{*}vMerge")
        if merge is not None and attribute(merge, "val") != "restart":
            cell.set("continues", "yes")
        self.convert(source, cell)

    def _has_header_style(self, table: Element) -> bool:
        return attribute(table.find("{*}tblPr/{*}tblLook"), "firstRow") not in _OFF and any(
            attribute(part, "type") == "firstRow"
            for style in self._lineage(_value(table, "{*}tblPr/{*}tblStyle"))
            for part in style.iterfind("{*}tblStylePr")
        )


def _characters(element: Element) -> str:
    if local_name(element) != "sym":
        return _CHARACTERS.get(local_name(element), element.text or "")
    code = int(attribute(element, "char"), 16)
    return chr(code + 0xF000 if code < 0x100 else code)


def _value(element: Element, path: str) -> str:
    return attribute(element.find(path), "val")


def _is_on(element: Element, path: str) -> bool:
    return element.find(path) is not None and _value(element, path) not in _OFF
