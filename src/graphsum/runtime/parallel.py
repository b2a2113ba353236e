"""A streaming `map` over several processes, which keeps the order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from typing import Any, TypeVar

from graphsum.runtime.cpu import usable_cores
from graphsum.runtime.processes import ThisWorker, worker_pool

CHUNK_ITEMS = 32
MIN_ITEMS = 256  # fewer are done before a new process has imported its libraries

A = TypeVar("A")
B = TypeVar("B")

_every_core = False


def use_every_core() -> None:
    """For the command. A new process imports the main script again, which few scripts expect."""
    global _every_core  # noqa: PLW0603
    _every_core = True


def default_processes() -> int:
    return usable_cores() if _every_core else 1


def chunks(items: Iterable[A], size: int) -> Iterator[list[A]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def parallel_map(
    function: Callable[[A], B], items: Iterable[A], processes: int
) -> Generator[B, None, None]:
    """Like `map`, reading only a few chunks ahead. `function` is sent to each process once."""
    items = iter(items)
    head = list(islice(items, MIN_ITEMS))
    if processes == 1 or len(head) < MIN_ITEMS:
        yield from map(function, chain(head, items))
        return
    pending: deque[Future[list[B]]] = deque()
    with worker_pool(processes, function, "try a lower --n_cpus") as pool:
        for chunk in chunks(chain(head, items), CHUNK_ITEMS):
            pending.append(pool.submit(_map_chunk, chunk))
            if len(pending) > 3 * processes:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _map_chunk(chunk: list[Any]) -> list[Any]:
    return [ThisWorker.shared(item) for item in chunk]
