"""What the benchmarks share: where the data is, and running a command under a watch."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

SHARED = Path(os.environ.get("GRAPHSUM_SHARED", Path(__file__).resolve().parents[2] / "shared"))


class Run(NamedTuple):
    output: str
    seconds: float
    gigabytes: float  # peak resident memory of the largest process


def run(*command: object) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as notes:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=notes)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        notes.seek(0)
        if status:
            sys.exit(notes.read())
        return Run(output.read(), seconds, usage.ru_maxrss * 1024 / 1e9)


def graphsum(command: str, *arguments: object, **flags: object) -> Run:
    words = (f"--{name}={value}" for name, value in flags.items())
    return run(sys.executable, "-m", "graphsum", command, *arguments, *words)


def spread(values: Sequence[float]) -> str:
    """The median, and the range."""
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"
