"""Child processes that never outlive the command, and whether this is one of several workers."""

import multiprocessing
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from graphsum.runtime.errors import GraphSumError

T = TypeVar("T")

PARENT_VARIABLE = "GRAPHSUM_PARENT"  # the id of the GraphSum process that started this one
SUPERVISOR_VARIABLE = "GRAPHSUM_SUPERVISOR"

_when_orphaned: list[Callable[[], None]] = [lambda: os.kill(os.getpid(), signal.SIGTERM)]


def started_by_launcher() -> bool:
    """Whether this is a worker of paddle.distributed.launch, or of `train --workers`."""
    return "PADDLE_TRAINER_ID" in os.environ


def is_supervised() -> bool:
    """Whether this is a worker of `train --workers`."""
    return SUPERVISOR_VARIABLE in os.environ


def is_first_process() -> bool:
    return os.environ.get("PADDLE_TRAINER_ID", "0") == "0"


@contextmanager
def command_lifetime() -> Iterator[None]:
    """For a command: it ends with the command that started it, and those that it starts with it."""
    ancestor = os.environ.get(PARENT_VARIABLE)
    os.environ[PARENT_VARIABLE] = str(os.getpid())
    try:
        with terminated_with_parent(int(ancestor)) if ancestor else nullcontext():
            yield
    finally:
        del os.environ[PARENT_VARIABLE]
        if ancestor:
            os.environ[PARENT_VARIABLE] = ancestor


@contextmanager
def terminated_with_parent(ancestor: int | None = None) -> Iterator[None]:
    """While entered, this process gets one SIGTERM if its parent dies.

    The id of an `ancestor` reveals a death that came before this call.
    """
    parent, left = os.getppid(), threading.Event()

    def watch() -> None:
        while not left.wait(0.1):
            if os.getppid() != parent or (ancestor and not _exists(ancestor)):
                _when_orphaned[-1]()
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        left.set()


@contextmanager
def when_orphaned(stop: Callable[[], None]) -> Iterator[None]:
    """While entered, `terminated_with_parent` calls `stop` in place of sending its signal."""
    _when_orphaned.append(stop)
    try:
        yield
    finally:
        _when_orphaned.remove(stop)


def _exists(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def run_program(
    command: Sequence[str], *, has_children: bool = False
) -> "subprocess.CompletedProcess[bytes]":
    """Run another program and capture its output. It ends if this process does, in any way.

    One that `has_children` gets a process group, which ends as a whole. Ctrl-C then reaches it
    only through a caller in the main thread.
    """
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=has_children
    ) as program:
        target = -program.pid if has_children else program.pid
        # The guard's `read` returns when its input closes: on an exception here, or at our death.
        words = ["/bin/sh", "-c", f"read _; kill -s TERM -- {target} 2>/dev/null"]
        with subprocess.Popen(words, stdin=pipe, start_new_session=True) as guard:
            output = program.communicate()
            guard.kill()
    return subprocess.CompletedProcess(command, program.returncode, *output)


class ThisWorker:
    """Set in each process of a `worker_pool`."""

    shared: Any
    rank: int


@contextmanager
def worker_pool(
    size: int, shared: object, remedy: str, *, long_tasks: bool = False
) -> Iterator[ProcessPoolExecutor]:
    """`shared` is sent to each worker once. `remedy` is the advice for when one dies.

    Ctrl-C lets the workers finish the tasks in hand, unless those are `long_tasks`.
    """
    context = multiprocessing.get_context("spawn")  # not forked: Paddle's threads may be running
    ranks = context.SimpleQueue()
    for rank in range(size):
        ranks.put(rank)
    pool = _Pool(size, context, _start_worker, (shared, ranks, long_tasks))
    try:
        yield pool
    except BrokenProcessPool:
        raise GraphSumError(f"a worker died, perhaps for want of memory; {remedy}") from None
    finally:
        pool.shutdown(cancel_futures=True)


class _Pool(ProcessPoolExecutor):
    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> "Future[T]":
        with _interrupt_deferred():  # this is where workers are started
            return super().submit(fn, *args, **kwargs)


@contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Until the block ends; and in a process that it starts, until `_start_worker`."""
    noted: list[int] = []
    handler = signal.getsignal(signal.SIGINT)
    # The mask is for the child. Here another thread could still take the signal.
    replaced = callable(handler) and threading.current_thread() is threading.main_thread()
    if replaced:
        signal.signal(signal.SIGINT, lambda number, _: noted.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if replaced:
            signal.signal(signal.SIGINT, handler)
        if noted:
            signal.raise_signal(signal.SIGINT)


def _start_worker(
    shared: object, ranks: "multiprocessing.SimpleQueue[int]", long_tasks: bool
) -> None:
    # Either way no traceback: the parent answers Ctrl-C for all.
    signal.signal(signal.SIGINT, signal.SIG_DFL if long_tasks else signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    ThisWorker.shared, ThisWorker.rank = shared, ranks.get()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
