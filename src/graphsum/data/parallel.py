"""A streaming `map` over several processes, which keeps the order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import Any, TypeVar

from graphsum.data.shards import chunks
from graphsum.errors import GraphSumError

CHUNK_ITEMS = 32
MIN_ITEMS = 256  # fewer are done before a new process has imported its libraries

A = TypeVar("A")
B = TypeVar("B")

_function: Callable[[Any], Any]  # set in each worker


def parallel_map(
    function: Callable[[A], B], items: Iterable[A], processes: int
) -> Generator[B, None, None]:
    """Like `map`, reading only a few chunks ahead. `function` is sent to each process once."""
    items = iter(items)
    head = list(islice(items, MIN_ITEMS))
    if processes == 1 or len(head) < MIN_ITEMS:
        yield from map(function, chain(head, items))
        return
    # Not forked: the caller may be running Paddle's threads.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(processes, context, _start_worker, (function,))
    pending: deque[Future[list[B]]] = deque()
    try:
        for chunk in chunks(chain(head, items), CHUNK_ITEMS):
            pending.append(pool.submit(_map_chunk, chunk))
            if len(pending) > 3 * processes:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool:
        raise GraphSumError(
            "a preprocessing worker died, perhaps for want of memory; try a lower --n_cpus"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function  # noqa: PLW0603
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _map_chunk(chunk: list[Any]) -> list[Any]:
    return [_function(item) for item in chunk]
