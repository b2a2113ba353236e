"""How much memory the device has to spare, and how much a computation takes.

On the CPU these are Paddle's statistics of its tensors, so a CPU can stand in for a card.
"""

import gc
from collections.abc import Callable
from typing import TypeVar

import paddle
from paddle.base import core

from graphsum.runtime.static import release_graph_tensors

T = TypeVar("T")

GIB = 2**30
USABLE = 0.8  # of what is free; the rest is for fragmentation and the libraries' workspaces


def allocated() -> int:
    return _statistic("current_value")


def peak_of(computation: Callable[[], object]) -> int:
    """The most bytes that it held at once, beyond those allocated before it."""
    ballast = []  # Paddle 2 cannot lower its record of the peak, so this raises the level to it
    if hasattr(core, "host_memory_stat_reset_peak_value"):
        _statistic("reset_peak_value")
    else:
        ballast.append(paddle.empty([(_statistic("peak_value") - allocated()) // 4], "float32"))
    before = allocated()
    computation()
    return _statistic("peak_value") - before


def spare_memory(device_memory: float | None) -> float | None:
    """Bytes that a computation may take, or None on a CPU whose `device_memory` was not given."""
    if device_memory:
        return USABLE * (device_memory * GIB - allocated())
    if paddle.get_device() == "cpu":
        return None
    paddle.device.cuda.empty_cache()
    # Of the current card, in Paddle 2 and 3. Only a GPU build has this function.
    return USABLE * core.gpu_memory_available()  # type: ignore[attr-defined]


def is_out_of_memory(error: BaseException) -> bool:
    """A static graph's executor wraps the allocator's error in one of another type."""
    messages = "ResourceExhausted", "Out of memory", "ALLOC_FAILED", "bad_alloc"
    return isinstance(error, MemoryError) or any(text in str(error) for text in messages)


def unless_out_of_memory(computation: Callable[[], T]) -> T | None:
    """Its result, or None. By then every tensor of the failed attempt is freed."""
    try:
        return computation()
    except Exception as error:
        if not is_out_of_memory(error):
            raise
    gc.collect()  # the error's frames may be in a cycle
    release_graph_tensors()
    return None


def _statistic(name: str) -> int:
    kind, _, number = paddle.get_device().partition(":")
    read = getattr(core, f"{'host' if kind == 'cpu' else 'device'}_memory_stat_{name}")
    return read("Allocated", int(number or 0))
