"""Whether decoding keeps its keys and values in 16 bits."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_compact = ContextVar("compact", default=False)


@contextmanager
def compact_memory(wanted: bool) -> Iterator[None]:
    """It holds for the memories and caches that this thread makes meanwhile, in the fused form."""
    token = _compact.set(wanted)
    try:
        yield
    finally:
        _compact.reset(token)


def is_compact() -> bool:
    return _compact.get()
