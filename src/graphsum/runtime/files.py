"""Files and folders that appear under their final name whole, or not at all.

They are made in a hidden folder beside it. A lock shows that its owner lives; a process id would
not, in another container or on another machine that shares the disk.
"""

import errno
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from graphsum.runtime.errors import GraphSumError, UserError

LOCK_WAIT = 2.0  # seconds, for a command that has just been told to stop
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
PARTIAL_SUFFIX = ".partial"
_LOCK, _CONTENT = "graphsum.lock", "content"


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


def remove_folder(path: Path) -> None:
    """Rename first, so that an interruption leaves no half folder under the old name."""
    with scratch_beside(path) as scratch:
        path.replace(scratch)


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Yield an unused path on the same disk. Whatever is left there is removed."""
    parent = path.absolute().parent
    parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(parent)
    try:
        folder = Path(tempfile.mkdtemp(PARTIAL_SUFFIX, f".{path.name[:50]}.{os.getpid()}-", parent))
    except OSError as error:
        error.filename = str(path)
        raise
    try:
        with (folder / "claim").open("wb") as lock:
            # Named only once held. On a disk without locks, nobody will ever clear this folder.
            with suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX)
                (folder / "claim").rename(folder / _LOCK)
            yield folder / _CONTENT
    finally:
        _remove(folder)


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Give `path` to a full disk's error, which names no file, or only a scratch one."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            error.filename = str(path)
        raise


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


def is_occupied(path: Path) -> bool:
    """Whether `atomic_folder` would find something in its way."""
    return path.exists() and (not path.is_dir() or any(path.iterdir()))


def require_writable(path: Path) -> None:
    """Find out before the work, rather than after it, that a file or folder cannot be made."""
    place = path.absolute()
    nearest = next(folder for folder in (place, *place.parents) if os.path.lexists(folder))
    try:
        tempfile.TemporaryFile(dir=place.parent if place.is_file() else nearest).close()
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}; choose another place") from None


def require_space(folder: Path, size: int, purpose: str) -> None:
    """`folder` is in the cache, and must have `size` bytes free."""
    if size > (free := shutil.disk_usage(folder).free):
        raise GraphSumError(
            f"{purpose} needs {size / 1e6:,.1f} MB, but {folder} has {free / 1e6:,.1f} MB free; "
            "make room, or set GRAPHSUM_CACHE to a folder on a larger disk"
        )


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(f".*{PARTIAL_SUFFIX}"):
        with suppress(OSError):  # it is in use, or not ours
            with (folder / _LOCK).open("r+b") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(folder)


def _remove(folder: Path) -> None:
    """The lock goes last, so that a removal cut short is taken up again."""
    shutil.rmtree(folder / _CONTENT, ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)
