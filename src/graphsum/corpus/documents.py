"""A document's file to its text. Blank lines separate the paragraphs of formatted files."""

import io
import logging
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from graphsum.corpus.files import as_text, ending, open_bytes
from graphsum.errors import UserError

MAX_CHARACTERS = 20_000_000  # of text in one cluster
MAX_FILE_BYTES = 100_000_000  # of one file, unpacked

_FRONT_MATTER = re.compile(r"\A---\r?\n\w+:.*?\n---\r?\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_OTHER_FORMATS = {".doc", ".rtf", ".odt", ".pages", ".epub", ".xls", ".xlsx", ".ods", ".pptx"}

Reader = Callable[[bytes, object, str | None], str]  # content, name, encoding


def too_large(name: object) -> UserError:
    return UserError(
        f"{name} is over the limit of {MAX_CHARACTERS:,} characters for one cluster, or "
        f"{MAX_FILE_BYTES:,} bytes for one file; summarize it in parts"
    )


def read_document(path: Path, encoding: str | None = None) -> str:
    """A file with an ending that is not known is taken for plain text."""
    if ending(path) in _OTHER_FORMATS:
        raise UserError(f"{path}: cannot read {ending(path)}; save it as .docx, .pdf, .txt or .csv")
    with open_bytes(path) as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    return document_text(content, path, encoding, ending(path))


def document_text(content: bytes, name: object, encoding: str | None, kind: str = ".txt") -> str:
    if len(content) > MAX_FILE_BYTES:
        raise too_large(name)
    read = _pdf if content.startswith(b"%PDF-") else READERS.get(kind, _plain)
    return read(content, name, encoding) if content else ""


def _plain(content: bytes, name: object, encoding: str | None) -> str:
    with as_text(io.BytesIO(content), name, encoding) as text:
        return text.read()


def _markdown(content: bytes, name: object, encoding: str | None) -> str:
    from markdown_it import MarkdownIt

    text = _COMMENT.sub("", _FRONT_MATTER.sub("", _plain(content, name, encoding)))
    blocks = MarkdownIt("js-default").parse(text)  # in which raw HTML is text
    return _joined(
        "".join(
            " " if part.type.endswith("break") else part.content
            for part in block.children or []
            if part.type != "image"
        )
        for block in blocks
    )


def _html(content: bytes, name: object, encoding: str | None) -> str:
    from trafilatura import extract

    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
    page = _plain(content, name, encoding)
    if not re.search("<html|<body", page, re.IGNORECASE):
        page = f"<html><body>{page}</body></html>"
    return _joined((extract(page, include_comments=False) or "").splitlines())


def _pdf(content: bytes, name: object, _encoding: str | None) -> str:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        text = "\n".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
    except FileNotDecryptedError:
        raise UserError(f"{name} is locked with a password; save a copy without one") from None
    except Exception as error:  # a damaged file may raise anything
        raise UserError(f"{name} is not a readable PDF ({error}); save it again") from None
    if not text.strip():
        raise UserError(f"{name} is a PDF without text, such as a scan; run OCR on it first")
    return text.encode("utf-8", "replace").decode()


def _word(content: bytes, name: object, _encoding: str | None) -> str:
    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked <= MAX_FILE_BYTES:
            return _joined(_word_paragraphs(content))
    except Exception:  # a damaged file may raise anything
        raise UserError(f"{name} is not a readable Word file; save it again as .docx") from None
    raise too_large(name)


def _word_paragraphs(content: bytes) -> Iterator[str]:
    from docx import Document
    from docx.table import Table

    for block in Document(io.BytesIO(content)).iter_inner_content():
        if isinstance(block, Table):  # a merged cell is listed once for each column
            yield from (" ".join(dict.fromkeys(c.text for c in row.cells)) for row in block.rows)
        else:
            yield block.text


def _joined(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(" ".join(words) for words in map(str.split, paragraphs) if words)


READERS: dict[str, Reader] = {
    **dict.fromkeys([".txt", ".text", ".story", ".rst", ""], _plain),
    **dict.fromkeys([".md", ".markdown"], _markdown),
    **dict.fromkeys([".html", ".htm", ".xhtml"], _html),
    ".pdf": _pdf,
    ".docx": _word,
}
