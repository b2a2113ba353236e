"""Files and folders that appear under their final name whole, or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphsum.errors import UserError
from graphsum.files.disk import writing
from graphsum.files.scratch import PARTIAL_SUFFIX as PARTIAL_SUFFIX
from graphsum.files.scratch import scratch_beside

LOCK_WAIT = 2.0  # seconds, for a command that has just been told to stop


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which replaces `path` when the block ends without an error."""
    with writing(path), scratch_beside(path) as scratch:
        yield scratch
        _sync(scratch)
        scratch.replace(path)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder, which becomes `path` (absent or empty) when the block succeeds."""
    with writing(path), scratch_beside(path) as scratch:
        scratch.mkdir()
        yield scratch
        for entry in [*scratch.rglob("*"), scratch]:
            _sync(entry)
        scratch.replace(path)
        _sync(path.absolute().parent)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as scratch:  # the text may quote a file's name, which is any bytes
        scratch.write_text(text, encoding="utf-8", errors="surrogateescape", newline="\n")


def require_writable(path: Path) -> None:
    """Find out before the work, rather than after it, that a file or folder cannot be made."""
    place = path.absolute()
    nearest = next(folder for folder in (place, *place.parents) if os.path.lexists(folder))
    try:
        tempfile.TemporaryFile(dir=place.parent if place.is_file() else nearest).close()
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}; choose another place") from None


@contextmanager
def locked(folder: Path, busy: Exception) -> Iterator[None]:
    """Keep other commands out of `folder`, or raise `busy` if one is in it."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(folder / ".lock").acquire(timeout=LOCK_WAIT)
    except Timeout:
        raise busy from None
    with held:
        yield


def remove_folder(path: Path) -> None:
    """Rename first, so that an interruption leaves no half folder under the old name."""
    with scratch_beside(path) as scratch:
        path.replace(scratch)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
