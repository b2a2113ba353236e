"""What the benchmarks share: where the data is, and running a command under a watch."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

SHARED = Path(os.environ.get("GRAPHSUM_SHARED", Path(__file__).resolve().parents[2] / "shared"))
VOCABULARY = SHARED / "data/spm9998_3.model"

_PRINT_ABSENT = (
    "import sys, importlib.util as u; print(*(m for m in sys.argv[1:] if not u.find_spec(m)))"
)


class Run(NamedTuple):
    output: str
    seconds: float
    gigabytes: float  # peak resident memory of the largest process


def require(
    *files: Path, packages: Sequence[str] = (), python: str = sys.executable, otherwise: str = ""
) -> None:
    """Stop with one line unless the `files` of SHARED exist and `python` has the `packages`."""
    problems = []
    if absent := [str(file.relative_to(SHARED)) for file in files if not file.is_file()]:
        problems.append(
            f"{SHARED} lacks {', '.join(absent)}: set GRAPHSUM_SHARED to a folder that has the "
            "files (see docs/speed.md)"
        )
    if packages and not shutil.which(python):
        problems.append(f"{python} is not a program: give a Python that has {', '.join(packages)}")
    elif packages and (names := run(python, "-c", _PRINT_ABSENT, *packages).output.strip()):
        problems.append(f"{python} lacks packages: `{python} -m pip install {names}`")
    if problems:
        sys.exit("; ".join(filter(None, [*problems, otherwise])))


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
