"""Run a command whose passes or searches really run out of memory.

    python full_device.py train SHARE FLAG...    from the fourth pass on, a share of a pass fits
    python full_device.py infer BYTES FLAG...    a search may take that much

RLIMIT_DATA stands in for the size of a card. Like that size, the ceiling never moves, so whatever a
failed attempt leaves behind is missing for the next. Start it with `VARIABLES`.
"""

import ctypes
import json
import re
import resource
import sys
from contextlib import contextmanager
from pathlib import Path

VARIABLES = {
    # Freed tensors go back to the system at once, so the process's size follows Paddle's own.
    "MALLOC_MMAP_THRESHOLD_": "65536",
    "MALLOC_ARENA_MAX": "1",
    "GRAPHSUM_KEEP_HEAP": "0",
    "PYTHONMALLOC": "malloc",
    # The stacks of an executor's threads would count too, and their number follows the machine.
    "FLAGS_enable_pir_in_executor_trace_run": "1",
}
attempts = []  # for each: its clusters, and whether it fitted


def leave_holes_in_the_heap():
    """Room for small objects, which a full card does not touch, and that C++ cannot do without."""
    libc = ctypes.CDLL(None)
    libc.malloc.restype, libc.free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
    blocks = [libc.malloc(60_000) for _ in range(1000)]
    for block in blocks[::2]:
        libc.free(block)


def ceiling_with(room):
    leave_holes_in_the_heap()
    size = 1024 * int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    return int(size + room)


@contextmanager
def attempt(clusters, ceiling):
    usual = resource.getrlimit(resource.RLIMIT_DATA)
    attempts.append([clusters, False])
    resource.setrlimit(resource.RLIMIT_DATA, (ceiling, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, usual)
    attempts[-1][1] = True


def limit_passes(share):
    from graphsum.runtime.memory import peak_of
    from graphsum.training.updater import Updater

    backpropagate, peaks, ceiling = Updater.backpropagate, [], None

    def limited(self, source, target, **keywords):
        nonlocal ceiling
        if len(peaks) < 3:
            losses = []
            peaks.append(
                peak_of(lambda: losses.append(backpropagate(self, source, target, **keywords)))
            )
            return losses[0]
        ceiling = ceiling or ceiling_with(share * min(peaks))
        with attempt(len(target.labels), ceiling):
            return backpropagate(self, source, target, **keywords)

    Updater.backpropagate = limited


def limit_searches(room):
    from graphsum.inference.generator import SummaryGenerator

    decode, ceiling = SummaryGenerator._decode, None

    def limited(self, examples, lengths):
        nonlocal ceiling
        if ceiling is None:
            decode(self, examples[:1], lengths)  # a graph is built on the host, not on the card
            ceiling = ceiling_with(room)
        with attempt(len(examples), ceiling):
            return decode(self, examples, lengths)

    SummaryGenerator._decode = limited


if __name__ == "__main__":
    from graphsum.commands import main
    from graphsum.runtime.paddle_state import import_paddle, prepare_for_paddle

    command, amount, *flags = sys.argv[1:]
    prepare_for_paddle()
    import_paddle()
    {"train": limit_passes, "infer": limit_searches}[command](float(amount))
    status = main([command, *flags])
    print(json.dumps(attempts))
    sys.exit(status)
