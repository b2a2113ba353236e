"""Hidden working folders beside an output, and clearing those of processes that were killed.

A lock shows that the owner lives. A process id would not, in another container or on another
machine that shares the disk.
"""

import fcntl
import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL_SUFFIX = ".partial"
_LOCK, _CONTENT = "graphsum.lock", "content"


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Yield an unused path on the same disk. Whatever is left there is removed."""
    parent = path.absolute().parent
    parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(parent)
    _clear_first_release(parent, path.name)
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


def _clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(f".*{PARTIAL_SUFFIX}"):
        with suppress(OSError):  # it is in use, or not ours
            with (folder / _LOCK).open("r+b") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(folder)


def _clear_first_release(parent: Path, name: str) -> None:
    """Its folders have only a process id to go by."""
    for folder in parent.glob(f".{glob.escape(name)}.*{PARTIAL_SUFFIX}"):
        with suppress(ValueError, OverflowError, PermissionError):
            try:
                os.kill(int(folder.suffixes[-2][1:]), 0)  # sends nothing
            except ProcessLookupError:
                shutil.rmtree(folder, ignore_errors=True)


def _remove(folder: Path) -> None:
    """The lock goes last, so that a removal cut short is taken up again."""
    shutil.rmtree(folder / _CONTENT, ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)
