"""A Word file's text as it reads with all changes accepted.

The XML is streamed: python-docx would load all of it, and leaves out what is not a plain run.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from graphsum.runtime.errors import UserError

_CHUNK_BYTES = 1 << 20
_TEXT = re.compile(r"<w:t(?: [^<>]*)?>([^<]*)")
# Deleted and moved-away text, the second copy of a text box, ruby, and former formatting
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "rPrChange", "pPrChange"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


def is_over(content: bytes, name: object, max_bytes: int, max_characters: int) -> bool:
    """Measured without parsing, which takes many times as long."""
    with _opened(content, name) as archive:
        if sum(part.file_size for part in archive.infolist()) > max_bytes:
            return True
        xml = archive.read(_main_part(archive)).decode(errors="ignore")
    return sum(text.end() - text.start(1) for text in _TEXT.finditer(xml)) > max_characters


def paragraphs(content: bytes, name: object) -> list[str]:
    """A table's row is one paragraph. A text box comes before the paragraph that it hangs on."""
    from lxml import etree

    parser = etree.XMLParser(target=_Body(), resolve_entities=False, huge_tree=True)
    with _opened(content, name) as archive, archive.open(_main_part(archive)) as xml:
        while chunk := xml.read(_CHUNK_BYTES):
            parser.feed(chunk)
        return parser.close()


@contextmanager
def _opened(content: bytes, name: object) -> Iterator[zipfile.ZipFile]:
    try:
        yield zipfile.ZipFile(io.BytesIO(content))
    except Exception:  # a damaged file may raise anything
        raise UserError(f"{name} is not a readable Word file; save it again as .docx") from None


def _main_part(archive: zipfile.ZipFile) -> str:
    from lxml import etree

    with archive.open("_rels/.rels") as part:
        links = etree.fromstring(part.read(_CHUNK_BYTES))
    [main] = (link for link in links if link.get("Type", "").endswith("/officeDocument"))
    return main.get("Target").lstrip("/")


class _Body:
    """Takes the parser's events."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._path: list[str] = []  # the open elements
        self._texts: list[list[str]] = [[]]  # of the body, and of each open text box
        self._unseen_from: int | None = None  # a place in the path
        self._break_deleted: set[int] = set()  # the places of paragraphs that run into the next

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name, path = tag.rpartition("}")[2], self._path
        if not path and name != "document":
            raise ValueError("another kind of Office file")
        path.append(name)
        if self._unseen_from is not None:
            return
        if name in _UNSEEN:
            self._unseen_from = len(path)
            if name in ("del", "moveFrom") and path[-3:-1] == ["pPr", "rPr"]:
                self._break_deleted.add(len(path) - 3)
        elif name in ("vanish", "showingPlcHdr"):  # a hidden run; a prompt in an empty control
            if path[-3] in ("r", "sdt") and not {"0", "false", "off"} & set(attributes.values()):
                self._unseen_from = len(path) - 2
        elif name in _CHARACTERS and path[-2] == "r":
            self._texts[-1].append(_CHARACTERS[name])
        elif name == "txbxContent":
            self._texts.append([])
        elif name == "altChunk":
            raise ValueError("text in another format, which Word converts when it saves")

    def data(self, text: str) -> None:
        if self._unseen_from is None and self._path[-1] == "t":
            self._texts[-1].append(text)

    def end(self, _tag: str) -> None:
        depth, name = len(self._path), self._path.pop()
        if self._unseen_from is not None:
            if depth == self._unseen_from:
                self._unseen_from = None
        elif name == "p" and depth in self._break_deleted:
            self._break_deleted.remove(depth)
        elif name == "p" and "tc" in self._path[-3:]:
            self._texts[-1].append(" ")
        elif name in ("p", "tr", "txbxContent", "body"):
            if self._texts[-1]:
                self._paragraphs.append("".join(self._texts[-1]))
            self._texts[-1:] = [] if name == "txbxContent" else [[]]

    def close(self) -> list[str]:
        return self._paragraphs
