"""PowerPoint: each slide's title, its other shapes, then the speaker's notes.

Its XML is turned into HTML here, because python-pptx leaves out every shape that has an equation.
"""

import posixpath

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
)
from graphsum.corpus.document_formats.word import add_text, with_properties

_PRESENTATION = "ppt/presentation.xml"
_TITLES = ("title", "ctrTitle")
_MARGINS = ("sldNum", "dt", "ftr", "hdr")  # placeholders that repeat on every slide
_UNREAD = {"chart": "chart", "relIds": "diagram", "oleObj": "embedded object"}
_TAGS = {"br": "br", "tbl": "table", "tr": "tr"}
_ON = ("1", "true")


def read(content: bytes, name: object, encoding: str | None) -> Document:
    with opened(content, name, "PowerPoint file", ".pptx") as archive:
        page = new_element("body")
        paths = _links(archive, _PRESENTATION, "slide")
        for entry in archive.xml(_PRESENTATION).iterfind("{*}sldIdLst/{*}sldId"):
            [path] = (paths[value] for key, value in entry.items() if key.endswith("}id"))
            slide = archive.xml(path)
            if slide.get("show") in ("0", "false"):
                add(page, "unread", what="hidden slide")
                continue
            notes = map(archive.xml, _links(archive, path, "notesSlide").values())
            for part in (slide, *notes):
                shapes = part.find("{*}cSld/{*}spTree")
                shapes[:] = sorted(shapes, key=lambda shape: _placeholder(shape) not in _TITLES)
                _convert(shapes, page, "p")
        return with_properties(to_document(page, name), archive)


def _links(archive: Archive, path: str, kind: str) -> dict[str, str]:
    links = archive.optional_xml(beside(path, f"_rels/{posixpath.basename(path)}.rels"))
    return {
        link.get("Id"): beside(path, link.get("Target"))
        for link in links
        if link.get("Type").endswith(f"/{kind}")
    }


def _placeholder(shape: Element) -> str:
    found = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return "" if found is None else found.get("type", "obj")


def _convert(source: Element, parent: Element, paragraph_tag: str) -> None:
    for element in list(source):
        tag = local_name(element)
        is_covered = element.get("hMerge") in _ON or element.get("vMerge") in _ON
        if tag == "Fallback" or is_covered or _placeholder(element) in _MARGINS:
            continue
        if tag == "sp":
            kind = _placeholder(element)
            _convert(element, parent, "h1" if kind in _TITLES else "li" if kind == "obj" else "p")
        elif tag == "p":
            _convert(element, add(parent, paragraph_tag), paragraph_tag)
        elif tag in ("r", "fld"):
            _run(element, parent)
        elif tag == "tc":
            has_header = attribute(source.getparent().find("{*}tblPr"), "firstRow") in _ON
            cell = add(parent, "th" if has_header and parent.getprevious() is None else "td")
            cell.set("colspan", element.get("gridSpan", ""))
            cell.set("rowspan", element.get("rowSpan", ""))
            _convert(element, cell, "p")
        elif tag == "oMath":
            parent.append(element)
        elif tag in _UNREAD:
            add(parent, "unread", what=_UNREAD[tag])
        else:
            _convert(element, add(parent, _TAGS[tag]) if tag in _TAGS else parent, paragraph_tag)


def _run(run: Element, parent: Element) -> None:
    settings = run.find("{*}rPr")
    if attribute(settings, "strike") in ("sngStrike", "dblStrike"):
        parent = add(parent, "s")
    if shift := float(attribute(settings, "baseline").rstrip("%") or 0):
        parent = add(parent, "sup" if shift > 0 else "sub")
    text = run.findtext("{*}t", "")
    # The symbol font of a run is for its characters of the private use area alone.
    is_private = any("\uf000" <= character <= "\uf0ff" for character in text)
    for piece in text if is_private else [text]:
        font = "sym" if "\uf000" <= piece <= "\uf0ff" else "latin"
        add_text(parent, piece, attribute(run.find(f"{{*}}rPr/{{*}}{font}"), "typeface"))
