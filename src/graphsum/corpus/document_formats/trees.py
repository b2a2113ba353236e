"""Markup and zip archives, opened within the limits. Nothing outside the file is ever read."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from graphsum.corpus import oversize
from graphsum.runtime.errors import UserError, required_packages

Element = Any  # of lxml, which has no type annotations

MAX_TAGS = 4_000_000  # a tree takes a few hundred bytes for each


def parse_html(markup: str, name: object) -> Element:
    with required_packages():
        from lxml import etree

    _check_tags(markup.count("<"), name)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # A browser reads on after these end tags.
    markup = markup.replace("</body>", "").replace("</html>", "").replace("\0", "")
    page = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if parser.error_log.filter_from_fatals():
        raise UserError(f"{name} has markup that is nested too deeply or damaged; save it as text")
    return etree.Element("html") if page is None else page


def new_element(tag: str, text: str = "", **attributes: str) -> Element:
    with required_packages():
        from lxml import etree

    element = etree.Element(tag, attributes)
    element.text = text
    return element


def add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    parent.append(child := parent.makeelement(tag, attributes))
    child.text = text
    return child


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """In whichever namespace: Office files come in a strict and a transitional one."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _check_tags(count: int, name: object) -> None:
    if count > MAX_TAGS:
        limit = f"over the limit of {MAX_TAGS:,} tags for one file; summarize it in parts"
        raise oversize.OversizeError(name, limit)


class Archive:
    """The limits hold for all that is read from it together."""

    def __init__(self, content: bytes, name: object) -> None:
        self._zip, self._name = zipfile.ZipFile(io.BytesIO(content)), name
        self._bytes = self._tags = self._characters = 0
        self.paths = set(self._zip.namelist())
        parts = self._zip.infolist()
        oversize.check_bytes(sum(part.file_size for part in parts), name)
        # Other methods unpack a part whole, whatever size it declares.
        if {part.compress_type for part in parts} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise ValueError("a compression that no office program writes")

    def read(self, path: str) -> bytes:
        with self._zip.open(path) as part:
            content = part.read(self._zip.getinfo(path).file_size)
        self._bytes += len(content)
        self._tags += content.count(b"<") + content.count(b"=") // 2  # attributes take room too
        oversize.check_bytes(self._bytes, self._name)
        _check_tags(self._tags, self._name)
        return content

    def xml(self, path: str) -> Element:
        with required_packages():
            from lxml import etree

        parser = etree.XMLParser(
            resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
        )
        root = etree.fromstring(self.read(path), parser)
        if next(root.iter(etree.Entity), None) is not None:
            raise ValueError("an entity, which no office program writes")
        self.count_text(root)
        return root

    def optional_xml(self, path: str) -> Element:
        return self.xml(path) if path in self.paths else new_element("missing")

    def count_text(self, root: Element) -> None:
        self._characters += root.xpath("string-length()")
        oversize.check_characters(self._characters, self._name)


def beside(path: str, target: str) -> str:
    """Where in the archive a link from the part at `path` leads."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).lstrip("/")


@contextmanager
def opened(content: bytes, name: object, kind: str, ending: str) -> Iterator[Archive]:
    try:
        yield Archive(content, name)
    except (UserError, ImportError):
        raise
    except Exception as error:  # a damaged file may raise anything
        raise UserError(f"{name} is not a readable {kind}; save it again as {ending}") from error
