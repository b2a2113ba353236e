"""Where files that can be made or fetched again are kept."""

import os
from pathlib import Path

from graphsum.host.folders import can_write, in_home, private_temporary_folder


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
