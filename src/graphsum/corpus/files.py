"""Bytes to text, and the files of a folder."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from graphsum.errors import UserError
from graphsum.files.failed_downloads import refuse_failed_download
from graphsum.files.ownership import is_own_page

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_SAMPLE_BYTES = 1 << 20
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


@contextmanager
def as_text(stream: BinaryIO, name: object, encoding: str | None) -> Iterator[TextIO]:
    """`stream`, decoded, with its line ends as they are."""
    try:
        encoding = encoding or _encoding_of(stream)
        with io.TextIOWrapper(stream, encoding, newline="") as text:
            start = text.read(8192)
            if "\0" in start:
                raise UserError(f"{name} is not plain text (it has NULs); save it as UTF-8")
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
        raise UserError(f"unknown encoding {encoding!r}; try utf-8, cp1252 or gb18030") from None


def read_pieces(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Stream a text file in pieces that each end with a line end of any kind."""
    with open_bytes(path) as stream, as_text(stream, path, encoding) as text:
        yield from text


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Stream the lines. A lone carriage return ends one only in a file without line feeds."""
    pending: list[str] = []
    has_feeds = False
    for piece in read_pieces(path, encoding):
        pending.append(piece.removeprefix("\ufeff"))
        if piece.endswith("\n"):
            yield "".join(pending).rstrip("\r\n")
            pending, has_feeds = [], True
    last = ["".join(pending)] if has_feeds and pending else pending
    yield from (line.rstrip("\r") for line in last)


def _encoding_of(stream: BinaryIO) -> str:
    from charset_normalizer import from_bytes

    sample = stream.read(_SAMPLE_BYTES)
    while sample and sample[-1] >= 0x80 and (more := stream.read(2)):  # end between characters
        sample += more
    stream.seek(0)
    # In one piece: from the default few excerpts, Windows text can pass for Chinese.
    match = from_bytes(
        sample, 1, len(sample), cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    return match.encoding if match else "utf_8"
