"""Bytes to text, and the files of a folder."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO, cast

from graphsum.corpus.oversize import OversizeError
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.failed_downloads import refuse_failed_download
from graphsum.runtime.ownership import is_own_page

MAX_LINE_CHARACTERS = 100_000_000  # room for the largest cluster, with its escapes and summaries
START_BYTES = 1 << 16  # in which content shows its format

_MAX_PARTS_PASSED_OVER = 10  # of that size each; a small gzip file can hold an endless line
_ENCODINGS = [
    "utf-8", "utf-8-sig", "utf-16", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254",
    "gb18030", "big5", "cp949", "cp932",
]  # fmt: skip
_DETECTED_BYTES = 1 << 20
_HIDDEN = re.compile(r"\.|~\$|(__macosx|thumbs\.db|desktop\.ini)$|.*~$", re.IGNORECASE)

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))


def ending(path: Path) -> str:
    """`.csv` for News.CSV.gz"""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def visible_entries(folder: Path) -> list[Path]:
    """In natural order (2 before 10), without what systems and editors leave in folders."""

    def order(path: Path) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.lower()), path.name

    entries = (path for path in folder.iterdir() if not _HIDDEN.match(path.name))
    return sorted((path for path in entries if not is_own_page(path)), key=order)


def require_file(path: Path) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder; name the files in it")
    if not path.exists():
        raise UserError(f"{path} does not exist; check the path")
    if not path.is_file():
        raise UserError(f"{path} is a pipe or a device; save its content to a file")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The content of a file, gzipped or not."""
    require_file(path)
    refuse_failed_download(path)
    with path.open("rb") as stream:
        zipped = stream.read(2) == b"\x1f\x8b"
    try:
        with gzip.open(path) if zipped else path.open("rb") as content:
            yield cast(BinaryIO, content)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UserError(f"{path} is a cut or damaged gzip file; copy it again") from None


def ascii_start(content: bytes) -> str:
    """For telling formats by their ASCII, which UTF-16 pads with NULs and others leave alone."""
    marked = content[:START_BYTES].replace(b"\0", b"")
    return marked.lstrip(b"\xef\xbb\xbf\xfe\xff").decode("latin-1").lstrip()


@contextmanager
def as_text(
    stream: BinaryIO, name: object, encoding: str | None, newline: str = ""
) -> Iterator[TextIO]:
    """`stream`, decoded, with its line ends as they are."""
    try:
        is_guess = not encoding
        encoding = encoding or _encoding_of(stream.read(_DETECTED_BYTES + 1))
        stream.seek(0)
        with io.TextIOWrapper(stream, encoding, newline=newline) as text:
            start = text.read(8192)
            if "\0" in start:
                raise UserError(f"{name} is not plain text (it has NULs); save it as UTF-8")
            if is_guess and not _is_unicode(encoding):
                _note_guess(str(name), encoding)
            text.seek(0)
            text.read(start.startswith("\ufeff"))
            yield text
    except UnicodeError:
        raise UserError(
            f"{name} is not {encoding} text throughout; save it as UTF-8, or give --encoding"
        ) from None
    except LookupError as error:
        if isinstance(error, KeyError | IndexError):
            raise
        raise UserError(
            f"{name}: unknown encoding {encoding!r}; try --encoding utf-8, cp1252 or gb18030"
        ) from None


def decoded(content: bytes, name: object, encoding: str | None, declared: str = "") -> str:
    """`declared` is the charset that a page or a mail names for itself."""
    # Saving a file again as Unicode leaves its old declaration in place.
    if declared and not encoding and (content.isascii() or not _is_unicode(_encoding_of(content))):
        encoding = _declared_encoding(declared)
    with as_text(io.BytesIO(content), name, encoding) as text:
        return text.read()


class LongLine(NamedTuple):
    """Stands for a line that was passed over, a part at a time, because it is too long to hold."""

    error: OversizeError
    quote_marks: int


def read_pieces(
    path: Path, encoding: str | None = None, newline: str = ""
) -> Iterator[str | LongLine]:
    """Stream a text file in pieces that each end with `newline`, or a line end of any kind."""
    with open_bytes(path) as stream, as_text(stream, path, encoding, newline) as text:
        # `json.dump` puts a whole corpus on one line, which gzip shrinks far less than tenfold.
        whole = 10 * path.stat().st_size if ending(path) == ".json" else 0
        longest = max(MAX_LINE_CHARACTERS, whole)
        parts = iter(lambda: text.readline(longest + 1), "")
        limit = (
            f"over the limit of {longest:,} characters for one line; "
            "give each cluster a line of its own, or split it"
        )
        for number, piece in enumerate(parts, 1):
            if len(piece) <= longest:
                yield piece
            else:
                error = OversizeError(f"{path}, line {number}", limit)
                yield _passed_over(chain([piece], parts), tuple(newline or "\r\n"), error)


def _passed_over(parts: Iterator[str], ends: tuple[str, ...], error: OversizeError) -> LongLine:
    quote_marks = 0
    for count, part in enumerate(parts):
        if count == _MAX_PARTS_PASSED_OVER:
            raise error
        quote_marks += part.count('"')
        if part.endswith(ends):
            break
    return LongLine(error, quote_marks)


def read_row_lines(path: Path, encoding: str | None = None) -> Iterator[str | LongLine]:
    """Stream the lines. A lone carriage return ends one only in a file without line feeds."""
    for index, piece in enumerate(read_pieces(path, encoding, "\n")):
        if isinstance(piece, LongLine):
            yield piece
            continue
        has_feeds = index or piece.endswith("\n")
        for line in [piece] if has_feeds else piece.removesuffix("\r").split("\r"):
            yield line.removeprefix("\ufeff").rstrip("\r\n")


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """For a file that is of no use without one of its lines."""
    for line in read_row_lines(path, encoding):
        if isinstance(line, LongLine):
            raise line.error
        yield line


def _encoding_of(content: bytes) -> str:
    # ASCII fits every candidate, and a wrong guess would garble what follows it in a long file.
    if content.isascii():
        return "utf-8"
    from chardet import detect

    found = detect(content, max_bytes=_DETECTED_BYTES, include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


@lru_cache(maxsize=4)  # a table is opened many times, and line files by turns
def _note_guess(name: str, encoding: str) -> None:
    log.warning(f"{name} was read as {encoding}, which is a guess; if it is wrong, give --encoding")


def _declared_encoding(label: str) -> str | None:
    """As browsers read it. None for an unknown label, and for those written by default."""
    from webencodings import lookup

    if "ascii" in label.lower() or _is_unicode(label):
        return None
    known = lookup(label.encode("ascii", "replace").decode())
    if known and known.name not in ("replacement", "x-user-defined"):
        return "gb18030" if known.name == "gbk" else known.codec_info.name
    with suppress(LookupError, ValueError):  # mail also has charsets that the web never had
        return codecs.lookup(label).name
    return None


def _is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith("utf")
