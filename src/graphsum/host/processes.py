"""Worker processes that never outlive the command."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from graphsum.errors import GraphSumError


def started_by_launcher() -> bool:
    """Whether this is a worker of paddle.distributed.launch."""
    return "PADDLE_TRAINER_ID" in os.environ


@contextmanager
def terminated_with_parent() -> Iterator[None]:
    """While entered, this process gets one SIGTERM if its parent dies."""
    parent, left = os.getppid(), threading.Event()

    def watch() -> None:
        while not left.wait(0.1):
            if os.getppid() != parent:
                os.kill(os.getpid(), signal.SIGTERM)
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        left.set()


@contextmanager
def worker_pool(
    size: int, prepare: Callable[[int], None], remedy: str, *, long_tasks: bool = False
) -> Iterator[ProcessPoolExecutor]:
    """Each worker first calls `prepare(rank)`. `remedy` is the advice for when one dies.

    Ctrl-C lets the workers finish the tasks in hand, unless those are `long_tasks`.
    """
    context = multiprocessing.get_context("spawn")  # not forked: Paddle's threads may be running
    ranks = context.SimpleQueue()
    for rank in range(size):
        ranks.put(rank)
    pool = ProcessPoolExecutor(size, context, _start_worker, (prepare, ranks, long_tasks))
    try:
        yield pool
    except BrokenProcessPool:
        raise GraphSumError(f"a worker died, perhaps for want of memory; {remedy}") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(
    prepare: Callable[[int], None], ranks: "multiprocessing.SimpleQueue[int]", long_tasks: bool
) -> None:
    # Either way no traceback: the parent answers Ctrl-C for all.
    signal.signal(signal.SIGINT, signal.SIG_DFL if long_tasks else signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    prepare(ranks.get())


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
