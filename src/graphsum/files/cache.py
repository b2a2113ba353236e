"""Where files that can be made or fetched again are kept."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """GRAPHSUM_CACHE, or else `graphsum` in the user's cache. It may not exist yet."""
    if chosen := os.environ.get("GRAPHSUM_CACHE"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graphsum"
