"""Bytes to lines of text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

from graphsum.errors import UserError

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_SAMPLE_BYTES = 1 << 20


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Stream the lines of a text file, gzipped or not, without their line ends."""
    require_file(path)
    try:
        with _open(path) as stream:
            sample = _sample(stream)
            stream.seek(0)
            encoding = encoding or _encoding_of(sample)
            # Crawled text has stray carriage returns, which must not start a new row.
            newline = "\n" if b"\n" in sample or b"\r" not in sample else "\r"
            with io.TextIOWrapper(stream, encoding, newline=newline) as text:
                for number, line in enumerate(text):
                    if number == 0 and "\0" in line:
                        raise UserError(f"{path} is not plain text (it has NULs); save it as UTF-8")
                    yield line.rstrip("\r\n").removeprefix("\ufeff")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UserError(f"{path} is a cut or damaged gzip file; copy it again") from None
    except UnicodeError:
        raise UserError(
            f"{path} is not {encoding} text throughout; save it as UTF-8, or give --encoding"
        ) from None
    except LookupError:
        raise UserError(f"unknown encoding {encoding!r}; try utf-8, cp1252 or gb18030") from None


def require_file(path: Path) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder; name the files in it")
    if not path.exists():
        raise UserError(f"{path} does not exist; check the path")
    if not path.is_file():
        raise UserError(f"{path} is a pipe or a device; save its content to a file")


def _open(path: Path) -> BinaryIO:
    with path.open("rb") as stream:
        zipped = stream.read(2) == b"\x1f\x8b"
    return cast(BinaryIO, gzip.open(path) if zipped else path.open("rb"))


def _sample(stream: BinaryIO) -> bytes:
    """The start of the file, ending between two characters in each of `_ENCODINGS`."""
    sample = bytearray(stream.read(_SAMPLE_BYTES))
    while sample and sample[-1] >= 0x80 and (more := stream.read(2)):
        sample += more
    return bytes(sample)


def _encoding_of(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    return match.encoding if match else "utf_8"
