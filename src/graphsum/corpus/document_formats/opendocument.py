"""OpenDocument text, as it reads with all changes accepted."""

from dataclasses import replace

from graphsum.corpus.document import Document
from graphsum.corpus.document_formats.html_blocks import to_document
from graphsum.corpus.document_formats.trees import (
    Element,
    add,
    attribute,
    local_name,
    new_element,
    opened,
    text_of,
)
from graphsum.corpus.document_formats.word import MAX_STYLE_DEPTH, add_text

_UNSEEN = {
    "tracked-changes", "annotation", "table-of-content", "note-citation", "ruby-text", "title",
    "desc", "image", "covered-table-cell", "forms",
}  # fmt: skip
_TAGS = {
    "p": "p", "list-item": "li", "line-break": "br", "table": "table", "table-row": "tr",
    "table-header-rows": "thead", "table-cell": "td",
}  # fmt: skip
_PARAGRAPH_STYLES = {
    "Title": "h1", "Quotations": "blockquote", "Caption": "figcaption", "Table_20_Heading": "b",
}  # fmt: skip


def read(content: bytes, name: object, encoding: str | None) -> Document:
    with opened(content, name, "OpenDocument text", ".odt") as archive:
        root, meta = archive.xml("content.xml"), archive.optional_xml("meta.xml")
        styles = {
            attribute(style, "name"): style
            for part in (archive.optional_xml("styles.xml"), root)
            for style in part.iter("{*}style")
        }
        page = new_element("body")
        [text] = root.findall("{*}body/{*}text")
        _convert(text, page, styles, {})
        return replace(
            to_document(page, name),
            title=text_of(meta.find(".//{*}title")),
            author=text_of(meta.find(".//{*}initial-creator")),
        )


def _convert(
    source: Element, parent: Element, styles: dict[str, Element], inherited: dict[str, str]
) -> None:
    _add_text(parent, source.text, inherited)
    for element in source:
        tag = local_name(element)
        if tag in ("s", "tab"):
            add(parent, "span", " ")
        elif tag in ("object", "object-ole"):
            add(parent, "unread", what="embedded object", marked="yes")
        elif tag in ("note-body", "text-box"):  # apart from the sentence that they hang on
            aside = new_element("div", role="doc-footnote" if tag == "note-body" else "")
            add(parent, "span").xpath("ancestor-or-self::*[parent::body]")[0].addprevious(aside)
            _convert(element, aside, styles, {})
        elif tag not in _UNSEEN:
            names, settings = _style(attribute(element, "style-name"), styles)
            target = _counterpart(element, parent, names)
            _convert(element, target, styles, inherited | settings)
        _add_text(parent, element.tail, inherited)


def _counterpart(element: Element, parent: Element, style_names: list[str]) -> Element:
    tag = local_name(element)
    if tag == "h":
        return add(parent, f"h{min(int(attribute(element, 'outline-level') or 1), 6)}")
    if tag == "table-cell":
        columns, rows = (attribute(element, f"number-{x}-spanned") for x in ("columns", "rows"))
        repeats = attribute(element, "number-columns-repeated")
        return add(parent, "td", colspan=columns or repeats, rowspan=rows)
    target = add(parent, _TAGS[tag]) if tag in _TAGS else parent
    styled = [_PARAGRAPH_STYLES[name] for name in style_names if name in _PARAGRAPH_STYLES]
    return add(target, styled[0]) if styled else target


def _style(name: str, styles: dict[str, Element]) -> tuple[list[str], dict[str, str]]:
    """The names of a style and of those that it is based on, and their settings for text."""
    names: list[str] = []
    settings: dict[str, str] = {}
    while name in styles and len(names) < MAX_STYLE_DEPTH:
        names.append(name)
        for properties in styles[name].iterfind("{*}text-properties"):
            settings = {key.rpartition("}")[2]: v for key, v in properties.items()} | settings
        name = attribute(styles[name], "parent-style-name")
    return names, settings


def _add_text(parent: Element, text: str | None, settings: dict[str, str]) -> None:
    if not text or settings.get("display") == "none":
        return
    if text.isspace() and parent.tag in ("table", "thead", "tr"):
        return
    if settings.get("text-line-through-style", "none") != "none":
        parent = add(parent, "s")
    position = settings.get("text-position", "0").split()[0].rstrip("%")
    if position != "0":
        parent = add(parent, "sub" if position.startswith(("sub", "-")) else "sup")
    add_text(parent, text, settings.get("font-name", ""))
