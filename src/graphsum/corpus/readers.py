"""Which reader takes a document's file. A reader is imported when its format is met."""

from importlib import import_module
from pathlib import Path

from graphsum.corpus import oversize
from graphsum.corpus.document import Document
from graphsum.corpus.document_formats import mail, sgml, transcripts
from graphsum.corpus.files import ending, open_bytes
from graphsum.corpus.forms import PlainText
from graphsum.runtime.errors import UserError

# The module of `document_formats` for each ending.
READERS = {
    **dict.fromkeys([".txt", ".text", ".story", ".rst", ".sgml", ".sgm", ""], "plain"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "web"),
    **dict.fromkeys([".srt", ".vtt", ".ass", ".ssa"], "subtitles"),
    **dict.fromkeys([".eml", ".mbox"], "mail"),
    ".pdf": "pdf",
    ".docx": "word",
    ".pptx": "slides",
    ".odt": "opendocument",
    ".epub": "epub",
}
_OTHER_FORMATS = {
    ".doc", ".rtf", ".pages", ".xls", ".xlsx", ".ods", ".ppt", ".odp", ".msg", ".tex",
}  # fmt: skip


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


def read_file(path: Path, encoding: str | None = None) -> list[Document]:
    """One document, or one for each message of a mailbox."""
    if ending(path) in _OTHER_FORMATS:
        raise UserError(f"{path}: cannot read {ending(path)}; save it as .docx, .pdf, .txt or .csv")
    with open_bytes(path) as stream:
        content = stream.read(oversize.MAX_FILE_BYTES + 1)
    return documents_in(content, path, encoding, ending(path))


def read_text(path: Path, encoding: str | None = None) -> str:
    """For a summary, of which only the words matter."""
    return "\n\n".join(document.text for document in read_file(path, encoding))


def documents_in(
    content: bytes, name: object, encoding: str | None, kind: str = ".txt"
) -> list[Document]:
    """Content with an ending that is not known is taken for plain text."""
    oversize.check_bytes(len(content), name)
    if not content:
        return [PlainText.of("")]
    reader = "pdf" if content.startswith(b"%PDF-") else READERS.get(kind, "plain")
    if reader == "mail" or (reader == "plain" and mail.is_mail(content)):
        return mail.read_messages(content, name, encoding)
    module = import_module(f"graphsum.corpus.document_formats.{reader}")
    return [transcripts.with_turns(module.read(content, name, encoding))]
