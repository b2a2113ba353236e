"""Whether this process may tune malloc, whose settings hold for all of a process."""

import os

_VARIABLE = "GRAPHSUM_KEEP_HEAP"


def allow_heap_tuning() -> None:
    """Let the fused kernels keep freed memory, here and in the processes that this one starts.

    It is for a program that owns its process. GRAPHSUM_KEEP_HEAP=0 overrules it.
    """
    os.environ.setdefault(_VARIABLE, "1")


def heap_tuning_allowed() -> bool:
    return os.environ.get(_VARIABLE) == "1"
