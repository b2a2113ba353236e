"""Finding out that the disk is too small before filling it."""

import shutil
from pathlib import Path

from graphsum.errors import GraphSumError


def require_space(folder: Path, size: int, purpose: str) -> None:
    """`folder` is in the cache, and must have `size` bytes free."""
    if size > (free := shutil.disk_usage(folder).free):
        raise GraphSumError(
            f"{purpose} needs {size / 1e6:,.1f} MB, but {folder} has {free / 1e6:,.1f} MB free; "
            "make room, or set GRAPHSUM_CACHE to a folder on a larger disk"
        )
