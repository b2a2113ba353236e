"""Starting the workers of one machine, and speaking for them.

The process that the user started stays as their supervisor. It serves their rendezvous, and relays
the first worker's notes and any error. It keeps their standard input open for as long as they
should go on: by closing that, or by dying, it asks them to save and stop.

Paddle's launcher is not used: it listens on every interface, and copies the environment to files.
"""

import codecs
import json
import math
import os
import select
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from graphsum.runtime.console import NOTES
from graphsum.runtime.errors import GraphSumError
from graphsum.runtime.processes import (
    PARENT_VARIABLE,
    SUPERVISOR_VARIABLE,
    is_first_process,
    is_supervised,
)
from graphsum.training.rendezvous import rendezvous
from graphsum.training.signals import StopRequest

_GRACE_SECONDS = 5  # for the other workers, once one has failed

Worker = subprocess.Popen[bytes]


def supervisor_wants_stop() -> bool:
    """Nothing is ever written to a worker's standard input, so it is ready only once closed."""
    return is_supervised() and bool(select.select([sys.stdin], [], [], 0)[0])


@contextmanager
def supervision() -> Iterator[None]:
    """In a worker that has a supervisor, send it the notes and the error."""
    if not is_supervised():
        yield
        return
    notes, errors = map(int, os.environ[SUPERVISOR_VARIABLE].split())
    target = notes if is_first_process() else os.open(os.devnull, os.O_WRONLY)
    NOTES.target = os.fdopen(target, "w", encoding="utf-8", errors="backslashreplace")
    try:
        yield
    except GraphSumError as error:
        os.write(errors, f"{json.dumps([str(error), error.exit_code])}\n".encode())
        raise
    finally:
        with suppress(OSError):  # the supervisor may be gone
            NOTES.target.close()
        NOTES.target = None


def launch(flags: Mapping[str, Any], count: int, on_gpu: bool, logs: Path) -> None:
    """Run `graphsum train` with these flags in `count` processes on this machine."""
    logs.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "graphsum", "train"]
    for name, value in {**flags, "do_test": False}.items():
        command += [f"--{name}", *value] if isinstance(value, list) else [f"--{name}={value}"]
    with ExitStack() as stack:
        stop = stack.enter_context(StopRequest())
        address = stack.enter_context(rendezvous())
        errors = stack.enter_context(tempfile.TemporaryFile("a+b"))  # nameless: a kill leaves none
        channels = stack.enter_context(_relayed_notes()), errors.fileno()
        workers = []
        for rank in range(count):
            worker = subprocess.Popen(
                command,
                env=_environment(rank, count, on_gpu, address, channels),
                stdin=subprocess.PIPE,
                stdout=stack.enter_context((logs / f"workerlog.{rank}").open("ab")),
                stderr=subprocess.STDOUT,
                pass_fds=channels,
                start_new_session=True,  # the terminal's signals are for the supervisor alone
            )
            workers.append(stack.enter_context(worker))
            stack.callback(worker.kill)
        if failed := _wait(workers, stop):
            raise _reported(errors, stop) or GraphSumError(
                f"a worker failed (status {failed.returncode}); the cause is in "
                f"{logs}/workerlog.{workers.index(failed)}. "
                "The same command resumes from the last checkpoint"
            )


@contextmanager
def _relayed_notes() -> Iterator[int]:
    """A pipe's descriptor. What is written to it before the block ends is shown as our notes."""
    reading, writing = os.pipe()

    def relay() -> None:
        with os.fdopen(reading, "rb") as pipe:
            for text in codecs.iterdecode(iter(pipe.read1, b""), "utf-8", "replace"):
                NOTES.write(text)

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield writing
    finally:
        os.close(writing)
        thread.join(_GRACE_SECONDS)  # a process that a user's model started may hold the pipe


def _wait(workers: Sequence[Worker], stop: StopRequest) -> Worker | None:
    """Until all have ended, or one has failed and the others have had their time. Returns it."""
    failed, deadline = None, math.inf
    while time.monotonic() < deadline:
        statuses = [worker.poll() for worker in workers]
        if not failed and any(statuses):
            # One that a signal killed is the cause of the others' errors.
            failed = workers[statuses.index(min(filter(None, statuses)))]
            deadline = time.monotonic() + _GRACE_SECONDS
        if None not in statuses:
            break
        if stop.requested:
            for worker in workers:
                cast(IO[bytes], worker.stdin).close()
        time.sleep(0.05)
    return failed


def _reported(errors: IO[bytes], stop: StopRequest) -> GraphSumError | None:
    """The first error that a worker sent."""
    errors.seek(0)
    if not (line := errors.readline()):
        return None
    message, exit_code = json.loads(line)
    error = GraphSumError(message)
    error.exit_code = stop.exit_code if stop.requested else exit_code
    return error


def _environment(
    rank: int, count: int, on_gpu: bool, address: str, channels: Sequence[int]
) -> dict[str, str]:
    environment = os.environ | {
        SUPERVISOR_VARIABLE: " ".join(map(str, channels)),
        PARENT_VARIABLE: str(os.getpid()),
        "PADDLE_MASTER": address,
        "PADDLE_TRAINER_ID": str(rank),
        "PADDLE_RANK_IN_NODE": str(rank),
        "PADDLE_TRAINERS_NUM": str(count),
        "PADDLE_LOCAL_SIZE": str(count),
        # Fleet counts these addresses, but no worker listens on its own.
        "PADDLE_TRAINER_ENDPOINTS": ",".join([address] * count),
        "PADDLE_CURRENT_ENDPOINT": address,
        # A cluster's profile often names its network in these.
        "GLOO_SOCKET_IFNAME": "lo",
        "NCCL_SOCKET_IFNAME": "lo",
        "NCCL_NET": "Socket",
    }
    for name in ("NCCL_COMM_ID", "NCCL_RAS_ADDR", "FLAGS_selected_gpus"):
        environment.pop(name, None)
    environment |= {"FLAGS_selected_gpus": str(rank)} if on_gpu else {"CUDA_VISIBLE_DEVICES": ""}
    if NOTES.isatty():  # the first worker draws its bar for our terminal
        environment |= {"TTY_COMPATIBLE": "1", "COLUMNS": str(shutil.get_terminal_size().columns)}
    return environment
