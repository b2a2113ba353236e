"""A disk that is too small: finding out beforehand, and saying where it ran out."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphsum.errors import GraphSumError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Give `path` to a full disk's error, which names no file, or only a scratch one."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            error.filename = str(path)
        raise


def require_space(folder: Path, size: int, purpose: str) -> None:
    """`folder` is in the cache, and must have `size` bytes free."""
    if size > (free := shutil.disk_usage(folder).free):
        raise GraphSumError(
            f"{purpose} needs {size / 1e6:,.1f} MB, but {folder} has {free / 1e6:,.1f} MB free; "
            "make room, or set GRAPHSUM_CACHE to a folder on a larger disk"
        )
