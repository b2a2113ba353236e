"""Starting workers through Paddle's launcher, and speaking for them.

The launcher hides its workers' messages in log files and kills them on a signal. So the process
that the user started stays as their supervisor, sharing a scratch folder with them. It relays the
first worker's notes and any error, and holds a lock there for as long as they should go on: by
releasing it, or by dying, it asks them to save and stop.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from graphsum.display.console import send_notes_to
from graphsum.errors import GraphSumError
from graphsum.files.atomic import write_text
from graphsum.training.signals import StopRequest

_FOLDER_VARIABLE = "GRAPHSUM_SUPERVISOR"
_WITHOUT_CARDS = "env", "-u", "FLAGS_selected_gpus", "CUDA_VISIBLE_DEVICES="


class Supervisor:
    """The scratch folder, as both sides see it."""

    def __init__(self, folder: Path) -> None:
        self.notes, self.error = folder / "notes", folder / "error"
        self.lock = FileLock(folder / "go-on")

    def wants_stop(self) -> bool:
        try:
            with self.lock.acquire(blocking=False):
                return True
        except Timeout:
            return False


def is_supervised() -> bool:
    return _FOLDER_VARIABLE in os.environ


@contextmanager
def supervision() -> Iterator[Supervisor | None]:
    """In a worker that has a supervisor, send it the notes and the error."""
    if not is_supervised():
        yield None
        return
    supervisor = Supervisor(Path(os.environ[_FOLDER_VARIABLE]))
    target = supervisor.notes if os.environ["PADDLE_TRAINER_ID"] == "0" else Path(os.devnull)
    with target.open("a", 1, encoding="utf-8", errors="backslashreplace") as notes:
        send_notes_to(notes)
        try:
            yield supervisor
        except GraphSumError as error:
            write_text(supervisor.error, json.dumps([str(error), error.exit_code]))
            raise


def launch(flags: Mapping[str, Any], workers: int, on_gpu: bool, logs: Path) -> None:
    """Run `graphsum train` with these flags in `workers` processes on this machine."""
    logs.mkdir(parents=True, exist_ok=True)
    _remove_environment_copies(logs)
    with (
        tempfile.TemporaryDirectory() as scratch,
        (logs / "launcher.log").open("a") as output,
        StopRequest() as stop,
    ):
        supervisor = Supervisor(Path(scratch))
        supervisor.notes.touch()
        private_logs = _private_logs(Path(scratch), logs, workers)
        with supervisor.lock, supervisor.notes.open(encoding="utf-8", errors="replace") as notes:
            process = subprocess.Popen(
                _command({**flags, "do_test": False}, workers, on_gpu, private_logs),
                env=_environment(scratch, workers, on_gpu),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,  # Ctrl-C is for the supervisor alone
            )
            running = True
            while running:
                time.sleep(0.1)
                running = process.poll() is None
                print(notes.read(), end="", file=sys.stderr, flush=True)
                if stop.requested:
                    supervisor.lock.release(force=True)
        if supervisor.error.exists():
            message, exit_code = json.loads(supervisor.error.read_bytes())
            error = GraphSumError(message)
            error.exit_code = stop.exit_code if stop.requested else exit_code
            raise error
    if process.returncode:
        raise GraphSumError(
            f"a worker failed (status {process.returncode}); the cause is in {logs}/workerlog.N. "
            "The same command resumes from the last checkpoint"
        )


def _private_logs(scratch: Path, logs: Path, workers: int) -> Path:
    """The launcher copies the environment, tokens included, into the folder of its logs.

    So it gets one that only this user can read, from which the workers' logs lead to `logs`.
    """
    folder = scratch / "logs"
    folder.mkdir()
    for name in (f"workerlog.{rank}" for rank in range(workers)):
        (folder / name).symlink_to(logs.absolute() / name)
    return folder


def _remove_environment_copies(logs: Path) -> None:
    """Those that the first release left in a run that now goes on."""
    for path in [
        *logs.glob("backup_env.*.json"),
        *logs.glob("envlog.*"),
        *logs.glob("default.*.log"),
    ]:
        if _FOLDER_VARIABLE.encode() in path.read_bytes():
            path.unlink()


def _command(flags: Mapping[str, Any], workers: int, on_gpu: bool, logs: Path) -> list[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    return [
        *(sys.executable, "-m", "paddle.distributed.launch", "--log_dir", str(logs)),
        *("--nproc_per_node", str(workers), "--host", "127.0.0.1", "--master", f"127.0.0.1:{port}"),
        *(() if on_gpu else _WITHOUT_CARDS),
        *(sys.executable, "-m", "graphsum", "train"),
        *(f"--{name}={value}" for name, value in flags.items()),
    ]


def _environment(scratch: str, workers: int, on_gpu: bool) -> dict[str, str]:
    environment = {**os.environ, _FOLDER_VARIABLE: scratch}
    for name in ("PADDLE_LOG_DIR", "PADDLE_LOG_OVERWRITE"):  # they would beat our flags
        environment.pop(name, None)
    if not on_gpu:
        environment["GLOO_SOCKET_IFNAME"] = "lo"
        # The launcher deals a card to each worker, and fails if it has too few or an empty list.
        # It believes this list, and `_WITHOUT_CARDS` takes the cards away again.
        environment["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, range(workers)))
    if sys.stderr.isatty():  # the first worker draws its bar for our terminal
        environment |= {"TTY_COMPATIBLE": "1", "COLUMNS": str(shutil.get_terminal_size().columns)}
    return environment
