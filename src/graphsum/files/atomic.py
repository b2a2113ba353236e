"""Files and folders that appear under their final name whole, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL_SUFFIX = ".partial"


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which replaces `path` when the block ends without an error."""
    scratch = _scratch_beside(path)
    try:
        yield scratch
        _sync(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder, which becomes `path` (absent or empty) when the block succeeds."""
    scratch = _scratch_beside(path)
    scratch.mkdir(exist_ok=True)
    try:
        yield scratch
        for entry in [*scratch.iterdir(), scratch]:
            _sync(entry)
        scratch.replace(path)
        _sync(scratch.parent)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def remove_folder(path: Path) -> None:
    """Rename first, so that an interruption leaves no half folder under the old name."""
    shutil.rmtree(path.replace(_scratch_beside(path)))


def _scratch_beside(path: Path) -> Path:
    path = path.absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
