"""Time `graphsum preprocess` on Multi-News-500 with similarity graphs, and watch its memory.

Memory is the sum of the resident sets of all its processes, read from Linux's /proc ten times a
second. Pages that processes share count once for each, so the figure errs on the high side.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import SHARED, VOCABULARY, require

SPLITS = ("test", *(f"train-{part}" for part in range(5)), "valid")
CORPUS = [SHARED / f"data/multinews-500/{split}.jsonl.gz" for split in SPLITS]


def tree_bytes(pid: int) -> int:
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        tasks = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for task in tasks for child in task.read_text().split()]
    except OSError:  # it has just ended
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(tree_bytes, children))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", type=Path, help="default: all 56,216 clusters")
    inputs = parser.parse_args().inputs
    require(VOCABULARY, *([] if inputs else CORPUS))
    inputs = inputs or CORPUS
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "shards")
        command = [sys.executable, "-m", "graphsum", "preprocess", *inputs, "--output", output]
        start, peak = time.perf_counter(), 0
        with subprocess.Popen([*command, "--vocab_path", VOCABULARY]) as process:
            while process.poll() is None:
                peak = max(peak, tree_bytes(process.pid))
                time.sleep(0.1)
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(process.returncode)
        size = sum(file.stat().st_size for file in output.iterdir())
    print(f"{seconds:.1f} s, peak memory {peak / 1e6:.0f} MB, shards {size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
