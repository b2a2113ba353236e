"""A fresh clone to its first summary, with empty caches: seconds, and megabytes on disk.

Usage: first_run.py [REVISION ...]     default: HEAD
"""

import os
import sys
import tempfile
from pathlib import Path

from measure import run

ROOT = Path(__file__).resolve().parents[1]


def first_run(revision):
    with tempfile.TemporaryDirectory() as scratch:
        clone, caches = Path(scratch, "clone"), Path(scratch, "caches")
        for name in ("PIP_CACHE_DIR", "UV_CACHE_DIR", "GRAPHSUM_CACHE"):
            os.environ[name] = str(caches / name)
        seconds = run("git", "clone", "--no-local", "--no-checkout", ROOT, clone).seconds
        seconds += run("git", "-C", clone, "checkout", revision).seconds
        first = run("sh", clone / "run_graphsum.sh", "summarize", clone / "examples/harbour-flood")
        kept, total = (int(run("du", "-sm", path).output.split()[0]) for path in (clone, scratch))
    print(f"{revision}: {seconds + first.seconds:.1f} s, {kept} MB, {total} MB with the caches")


if __name__ == "__main__":
    for name in ("PYTHONPATH", "GRAPHSUM_VENV"):
        os.environ.pop(name, None)
    for revision in sys.argv[1:] or ["HEAD"]:
        first_run(revision)
