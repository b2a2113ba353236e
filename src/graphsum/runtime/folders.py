"""Where this user can write and cache, on a machine whose home may be read-only or absent."""

import atexit
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path


def cache_folder() -> Path:
    """Where to write: the usual cache or, if the home is read-only, a temporary one.

    It may not exist yet.
    """
    usual = usual_cache_folder()
    if os.environ.get("GRAPHSUM_CACHE") or can_write(usual):
        return usual
    return private_temporary_folder()


def usual_cache_folder() -> Path:
    """GRAPHSUM_CACHE, or else `graphsum` in the user's cache. It may be read-only."""
    if chosen := os.environ.get("GRAPHSUM_CACHE"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or in_home(".cache")) / "graphsum"


def in_home(relative: str) -> Path:
    """For a user without a home, as in some containers, a path that cannot be made."""
    try:
        return Path.home() / relative
    except RuntimeError:
        return Path(os.devnull, relative)


def can_write(folder: Path) -> bool:
    """Whether files can be made in it, once it has been made itself."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    return os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()


def private_temporary_folder() -> Path:
    """The same in every process of this user. Nobody else can write to it: it may hold code."""
    folder = Path(tempfile.gettempdir(), f"graphsum-{os.geteuid()}")
    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
    found = folder.lstat()
    is_own = stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid()
    return folder if is_own and not found.st_mode & 0o077 else _folder_of_this_process()


@cache
def _folder_of_this_process() -> Path:
    folder = tempfile.mkdtemp(prefix="graphsum-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
