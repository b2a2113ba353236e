"""A document's file to its text. Blank lines separate the paragraphs of formatted files."""

from collections.abc import Callable, Iterable
from pathlib import Path

from graphsum.corpus import oversize
from graphsum.corpus.document_formats import (
    mail,
    markdown,
    pdf,
    printed,
    sgml,
    subtitles,
    web,
    word,
)
from graphsum.corpus.files import decoded, ending, open_bytes
from graphsum.corpus.oversize import too_large
from graphsum.runtime.errors import UserError

_OTHER_FORMATS = {
    ".doc", ".rtf", ".odt", ".pages", ".epub", ".xls", ".xlsx", ".ods", ".pptx", ".msg",
}  # fmt: skip

Reader = Callable[[bytes, object, str | None], str]  # content, name, encoding


def is_document(path: Path) -> bool:
    """Whether a file that was found in a folder is one to read."""
    if not path.is_file():
        return False
    # News archives end their names with numbers, as in APW19981016.0240, or with anything.
    if ending(path) in READERS or ending(path)[1:].isdigit():
        return True
    try:
        with open_bytes(path) as stream:
            return sgml.is_sgml(stream.read(256).decode("ascii", "ignore").replace("\0", ""))
    except (OSError, UserError):
        return False


def read_document(path: Path, encoding: str | None = None) -> str:
    """A file with an ending that is not known is taken for plain text."""
    if ending(path) in _OTHER_FORMATS:
        raise UserError(f"{path}: cannot read {ending(path)}; save it as .docx, .pdf, .txt or .csv")
    with open_bytes(path) as stream:
        content = stream.read(oversize.MAX_FILE_BYTES + 1)
    return document_text(content, path, encoding, ending(path))


def document_text(content: bytes, name: object, encoding: str | None, kind: str = ".txt") -> str:
    if len(content) > oversize.MAX_FILE_BYTES:
        raise too_large(name)
    read = _pdf if content.startswith(b"%PDF-") else READERS.get(kind, _plain)
    return read(content, name, encoding) if content else ""


def _text(content: bytes, name: object, encoding: str | None) -> str:
    text = decoded(content, name, encoding)
    if len(text) > oversize.MAX_CHARACTERS:
        raise too_large(name)
    return text


def _plain(content: bytes, name: object, encoding: str | None) -> str:
    """Archives of news and of mail name their files freely, so the content tells the format."""
    if mail.is_mail(content):
        return _mail(content, name, encoding)
    text = _text(content, name, encoding)
    if sgml.is_sgml(text):
        return _joined(sgml.paragraphs(text, name))
    return _joined(subtitles.paragraphs(text, name)) if subtitles.is_subtitles(text) else text


def _markdown(content: bytes, name: object, encoding: str | None) -> str:
    return _joined(markdown.paragraphs(_text(content, name, encoding)))


def _html(content: bytes, name: object, encoding: str | None) -> str:
    page = decoded(content, name, encoding, web.declared_charset(content))
    return _joined(web.paragraphs(page))


def _subtitles(content: bytes, name: object, encoding: str | None) -> str:
    return _joined(subtitles.paragraphs(_text(content, name, encoding), name))


def _mail(content: bytes, name: object, encoding: str | None) -> str:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):  # the parser needs its headers in ASCII
        content, encoding = decoded(content, name, encoding).encode(), None
    return "\n\n".join(mail.bodies(content, name, encoding))


def _pdf(content: bytes, name: object, _encoding: str | None) -> str:
    pages, characters = [], 0
    for page in pdf.pages(content, name):
        pages.append(page)
        if (characters := characters + len(page)) > oversize.MAX_CHARACTERS:
            raise too_large(name)
    if not any(map(str.strip, pages)):
        raise UserError(f"{name} is a PDF without text, such as a scan; run OCR on it first")
    return printed.body_text(pages)


def _word(content: bytes, name: object, _encoding: str | None) -> str:
    if word.is_over(content, name, oversize.MAX_FILE_BYTES, oversize.MAX_CHARACTERS):
        raise too_large(name)
    return _joined(word.paragraphs(content, name))


def _joined(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(" ".join(words) for words in map(str.split, paragraphs) if words)


READERS: dict[str, Reader] = {
    **dict.fromkeys([".txt", ".text", ".story", ".rst", ".sgml", ".sgm", ""], _plain),
    **dict.fromkeys([".md", ".markdown"], _markdown),
    **dict.fromkeys([".html", ".htm", ".xhtml"], _html),
    **dict.fromkeys([".srt", ".vtt", ".ass", ".ssa"], _subtitles),
    **dict.fromkeys([".eml", ".mbox"], _mail),
    ".pdf": _pdf,
    ".docx": _word,
}
