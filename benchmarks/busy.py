"""Decoding with the default threads and with one, on an idle machine and beside another job.

Run it on two cores (`taskset -c 0,1`), after `sh run_graphsum.sh train` or with another checkpoint.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from measure import graphsum, spread


@contextmanager
def another_job() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as job:
        try:
            yield
        finally:
            job.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    options, flags = parser.parse_known_args()  # the others go to `infer`
    seconds = defaultdict(list)
    for machine in ("idle", "busy") * options.rounds:
        for threads in ({}, {"threads": 1}):
            job = another_job() if machine == "busy" else nullcontext()
            with tempfile.TemporaryDirectory() as folder, job:
                result = graphsum("infer", *flags, decode_path=folder, **threads)
            seconds[machine, "one thread" if threads else "default"].append(result.seconds)
    for (machine, threads), values in seconds.items():
        print(f"{machine}, {threads}: {spread(values)} s")


if __name__ == "__main__":
    main()
