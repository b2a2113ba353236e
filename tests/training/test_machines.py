"""The manual's command for several machines, which are two loopback addresses here."""

import os
import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from string import Template

import psutil
import pytest

from graphsum.checkpoints.run_folder import saved_steps

ROOT = Path(__file__).parents[2]
# Not 127.0.0.1, which the launcher always takes for its own machine.
ADDRESSES = "127.0.0.2", "127.0.0.3"
PATIENCE = 300  # seconds

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs several loopback addresses"),
]


def launcher_words(rank, port):
    """What the manual puts between Python and the script."""
    manual = (ROOT / "docs/gpus.md").read_text(encoding="utf-8").replace("\\\n", "")
    words = re.search(r"\.venv/bin/python (.+) src/train\.py", manual)[1]
    variables = {"RANK": rank, "THIS_IP": ADDRESSES[rank], "FIRST_IP": ADDRESSES[0]}
    return shlex.split(Template(words).substitute(variables).replace(":8090", f":{port}"))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


class Machines:
    """Two launchers with one worker each."""

    def __init__(self, folder, flags_of_each):
        with socket.socket() as probe:
            probe.bind((ADDRESSES[0], 0))
            port = probe.getsockname()[1]
        self.folder, self.workers = folder, []
        self.launchers = [
            psutil.Popen(
                [sys.executable, *launcher_words(rank, port), ROOT / "src/train.py", *flags],
                cwd=folder,
                env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": "0"},
                stdout=subprocess.DEVNULL,
            )
            for rank, flags in enumerate(flags_of_each)
        ]

    def train_until(self, run, step):
        def reached():
            assert all(map(is_running, self.launchers)), self.logs()
            return max(saved_steps(run), default=0) >= step

        wait_until(reached)
        self.workers = [launcher.children()[0] for launcher in self.launchers]

    def statuses(self):
        wait_until(lambda: not any(map(is_running, self.launchers + self.workers)))
        return [launcher.wait() for launcher in self.launchers]

    def logs(self):
        return "".join(path.read_text() for path in self.folder.rglob("workerlog.*"))

    def kill(self):
        for process in self.launchers + self.workers:
            with suppress(psutil.NoSuchProcess):
                for each in [*process.children(), process]:
                    each.kill()


@pytest.fixture
def start(tiny, tmp_path_factory):
    """Train with dropout, into the folder that each machine is given."""
    started = []

    def run(*folders, steps=10**6):
        alike = {"max_steps": steps, "save_steps": 4, "batch_size": 2, "accumulate_steps": 1}
        alike["validation_steps"] = 1000  # or it would follow the run's length
        flags = [tiny(folder, **alike) for folder in folders]
        started.append(Machines(tmp_path_factory.mktemp("launchers"), flags))
        return started[-1]

    yield run
    for machines in started:
        machines.kill()


def test_a_run_that_loses_a_launcher_and_then_a_machine_resumes_exactly(start, metrics, tmp_path):
    run, unbroken = tmp_path / "run", tmp_path / "unbroken"
    machines = start(run, run)
    machines.train_until(run, 4)
    machines.launchers[1].kill()  # its worker lives on
    assert all(machines.statuses())
    stopped = saved_steps(run)[-1]
    assert f"stopped and saved {run}/step_{stopped};" in machines.logs()

    machines = start(run, run)
    machines.train_until(run, stopped + 1)
    machines.workers[1].kill()
    machines.launchers[1].kill()
    assert all(machines.statuses())

    # The learning rate is constant, so the run's length can be chosen this late.
    steps = saved_steps(run)[-1] + 7
    machines, reference = start(run, run, steps=steps), start(unbroken, unbroken, steps=steps)
    assert machines.statuses() == [0, 0], machines.logs()
    assert "2 x cpu" in machines.logs()
    assert "resuming from" in machines.logs()
    assert reference.statuses() == [0, 0], reference.logs()
    for name in ("model.safetensors", "optimizer.safetensors"):
        got, want = (folder / f"step_{steps}" / name for folder in (run, unbroken))
        assert got.read_bytes() == want.read_bytes()
    got, want = (
        [line | {"seconds": 0, "tokens_per_second": 0} for line in metrics(each)]
        for each in (run, unbroken)
    )
    assert got == want


def test_machines_that_do_not_share_the_folder_refuse_to_resume(start, cli, tiny, tmp_path):
    run = tmp_path / "run"
    assert cli("train", *tiny(run, save_steps=4, batch_size=2, accumulate_steps=2)).returncode == 0
    machines = start(run, tmp_path / "elsewhere")
    assert machines.statuses() == [2, 2], machines.logs()
    assert machines.logs().count("see different checkpoints or training data") == 2
    assert saved_steps(run) == [4]
