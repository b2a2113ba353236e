"""How much memory the device has to spare, and how much a computation takes.

On the CPU these are Paddle's statistics of its tensors, so a CPU can stand in for a card.
"""

from collections.abc import Callable
from typing import TypeVar

import paddle
from paddle.base import core

T = TypeVar("T")

GIB = 2**30
USABLE = 0.8  # of what is free; the rest is for fragmentation and the libraries' workspaces


def allocated() -> int:
    return _statistic("current_value")


def peak_of(computation: Callable[[], object]) -> int:
    """The most bytes that it held at once, beyond those allocated before it."""
    before = allocated()
    _statistic("reset_peak_value")
    computation()
    return _statistic("peak_value") - before


def spare_memory(device_memory: float | None) -> float | None:
    """Bytes that a computation may take, or None on a CPU whose `device_memory` was not given."""
    if device_memory:
        return USABLE * (device_memory * GIB - allocated())
    if paddle.get_device() == "cpu":
        return None
    cuda = paddle.device.cuda
    cuda.empty_cache()
    if int(paddle.version.major) < 3:  # it cannot see what other programs hold
        return USABLE * (cuda.get_device_properties().total_memory - cuda.memory_reserved())
    return USABLE * paddle.cuda.mem_get_info()[0]


def is_out_of_memory(error: BaseException) -> bool:
    """A static graph's executor wraps the allocator's error in one of another type."""
    signs = "ResourceExhausted", "Out of memory", "ALLOC_FAILED", "bad_alloc"
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def unless_out_of_memory(computation: Callable[[], T]) -> T | None:
    """Its result, or None. By then the error is gone, and so are the tensors that it held."""
    try:
        return computation()
    except Exception as error:
        if not is_out_of_memory(error):
            raise
    return None


def _statistic(name: str) -> int:
    kind, _, number = paddle.get_device().partition(":")
    read = getattr(core, f"{'host' if kind == 'cpu' else 'device'}_memory_stat_{name}")
    return read("Allocated", int(number or 0))
