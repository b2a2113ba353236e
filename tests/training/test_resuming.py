"""Real processes, stopped in every way, with dropout on."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from graphsum.checkpoints.run_folder import saved_steps
from graphsum.commands import main
from graphsum.training.signals import StopRequest

pytestmark = pytest.mark.slow

STEPS = 45
NEVER = 10**6

# Trains, and kills itself just after the COUNT-th call of an `os` function on a half-made folder.
KILLED_IN_A_SAVE = """
import os, signal, sys
from graphsum.commands import main

name, count, *arguments = sys.argv[1:]
real, calls = getattr(os, name), []

def fatal(target, *rest, dir_fd=None, **keywords):
    result = real(target, *rest, dir_fd=dir_fd, **keywords)
    if str(target).endswith(".safetensors"):
        calls.append(target)
        if len(calls) == int(count):
            os.kill(os.getpid(), signal.SIGKILL)
    return result

setattr(os, name, fatal)
main(arguments)
"""


@pytest.fixture(scope="module")
def flags(tiny, newsroom):
    usual = {"max_steps": STEPS, "skip_steps": 2, "validation_steps": 10, "keep_checkpoints": 1}
    usual |= {"dev_set": newsroom / "dev", "lr_scheduler": "linear_warmup_decay"}
    return lambda folder, **changes: tiny(folder, **usual | changes)


@pytest.fixture(scope="module")
def unbroken(flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert main(["train", *flags(folder)]) == 0
    return folder


@pytest.fixture
def assert_resumes_exactly(cli, flags, unbroken, metrics):
    def check(folder):
        result = cli("train", *flags(folder))
        assert result.returncode == 0, result.stderr
        assert "resuming from" in result.stderr
        for name in ("model.safetensors", "optimizer.safetensors"):
            got, want = (run / f"step_{STEPS}" / name for run in (folder, unbroken))
            assert got.read_bytes() == want.read_bytes()
        got, want = (
            [x | {"seconds": 0, "tokens_per_second": 0} for x in metrics(run)]
            for run in (folder, unbroken)
        )
        assert got == want
        assert saved_steps(folder) == saved_steps(unbroken)
        assert not list(folder.glob(".step*"))

    return check


@pytest.fixture
def start(command, tmp_path):
    """Start training into tmp_path, and return once it has recorded `step`."""
    started = []

    def run(arguments, step, *, stderr=subprocess.PIPE, watch=lambda process: None):
        words = command("train", *arguments)
        process = psutil.Popen(words, stderr=stderr, text=True, start_new_session=True)
        started.append(process)
        path, deadline = tmp_path / "metrics.jsonl", time.monotonic() + 200
        while not (path.exists() and f'"step": {step},' in path.read_text()):
            assert process.poll() is None, process.stderr and process.stderr.read()
            watch(process)
            assert time.monotonic() < deadline
            time.sleep(0.005)
        process.workers = process.children(recursive=True)
        started.extend(process.workers)
        return process

    yield run
    for process in started:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def assert_all_end(processes):
    def running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 60
    while any(map(running, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_kill_9_at_any_moment_loses_nothing(start, flags, assert_resumes_exactly, tmp_path):
    delays = random.Random(0)
    for step, save_steps in ((6, 1), (18, 5)):
        process = start(flags(tmp_path, save_steps=save_steps), step)
        time.sleep(delays.uniform(0, 0.03))
        process.kill()
        assert process.wait() == -signal.SIGKILL
    assert_resumes_exactly(tmp_path)


@pytest.mark.parametrize(("call", "count"), [("open", 5), ("unlink", 3)], ids=["write", "prune"])
def test_kill_9_inside_a_save_loses_nothing(flags, assert_resumes_exactly, tmp_path, call, count):
    script = [sys.executable, "-c", KILLED_IN_A_SAVE, call, str(count)]
    result = subprocess.run([*script, "train", *flags(tmp_path, save_steps=3)], timeout=200)
    assert result.returncode == -signal.SIGKILL
    assert list(tmp_path.glob(".step_*.partial"))
    assert_resumes_exactly(tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_first(start, flags, assert_resumes_exactly, tmp_path, number):
    process = start(flags(tmp_path), 2)
    os.killpg(process.pid, number)
    notes = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number
    assert "WARNING" not in notes
    assert f"stopped and saved {tmp_path}/step_{saved_steps(tmp_path)[-1]};" in notes
    assert_resumes_exactly(tmp_path)


def test_a_closed_terminal_saves_first(start, tiny, metrics, tmp_path):
    window, terminal = os.openpty()
    process = start(tiny(tmp_path, max_steps=NEVER, save_steps=NEVER), 2, stderr=terminal)
    os.close(terminal)
    os.close(window)  # from now on, every note fails
    process.send_signal(signal.SIGHUP)
    assert process.wait(60) == 128 + signal.SIGHUP
    assert saved_steps(tmp_path) == [metrics(tmp_path)[-1]["step"]]


@pytest.fixture
def handlers():
    """Stand-ins for the default actions, which note the signals that reach them."""
    reached, numbers = [], (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = {n: signal.signal(n, lambda number, _: reached.append(number)) for n in numbers}
    yield reached
    for number, handler in before.items():
        signal.signal(number, handler)


def test_only_a_second_ctrl_c_or_sigterm_does_not_wait(handlers):
    with StopRequest() as stop:
        for number in (signal.SIGHUP, signal.SIGHUP, signal.SIGTERM, signal.SIGHUP):
            signal.raise_signal(number)
        assert (stop.requested, handlers) == (True, [])
        signal.raise_signal(signal.SIGINT)
    signal.raise_signal(signal.SIGHUP)
    assert handlers == [signal.SIGINT, signal.SIGHUP]


@pytest.mark.usefixtures("handlers")
def test_under_nohup_a_hang_up_stops_nothing():
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with StopRequest() as stop:
        signal.raise_signal(signal.SIGHUP)
    assert not stop.requested


def test_workers_listen_only_on_loopback_and_leave_no_environment_when_killed(
    start, tiny, contents, tmp_path, monkeypatch
):
    listening = set()

    def note_sockets(supervisor):
        for process in [supervisor, *supervisor.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                sockets = process.net_connections("inet")
                listening.update(each.laddr for each in sockets if not each.raddr and each.laddr)

    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.chdir(scratch)
    for name, value in {"TMPDIR": scratch, "HOME": scratch, "A_TOKEN": "not-for-sharing"}.items():
        monkeypatch.setenv(name, str(value))
    process = start(tiny(tmp_path, workers=2, max_steps=NEVER), 2, watch=note_sockets)
    for each in [process, *process.workers]:
        each.kill()
    process.communicate()
    assert_all_end(process.workers)
    print(sorted(listening))
    assert len(listening) >= 3  # the rendezvous, and gloo in each worker
    assert {address.ip for address in listening} == {"127.0.0.1"}
    assert not [name for name, data in contents(tmp_path).items() if b"not-for-sharing" in data]


def test_a_killed_worker_is_named_and_ends_the_others(start, tiny, tmp_path):
    process = start(tiny(tmp_path, workers=2, max_steps=NEVER), 2)
    by_rank = {worker.environ()["PADDLE_TRAINER_ID"]: worker for worker in process.workers}
    by_rank["0"].suspend()  # like one that waits under NCCL
    by_rank["1"].kill()
    notes = process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert f"(status -9); the cause is in {tmp_path}/logs/workerlog.1." in notes
    assert_all_end(process.workers)


def test_workers_save_and_end_however_their_supervisor_is_stopped(start, tiny, metrics, tmp_path):
    arguments, saved = tiny(tmp_path, workers=2, max_steps=NEVER, save_steps=NEVER), 0
    for number in (signal.SIGINT, signal.SIGKILL, signal.SIGHUP):
        process = start(arguments, saved + 2)
        assert len(process.workers) == 2
        os.killpg(process.pid, number)
        notes = process.communicate(timeout=60)[1]
        assert_all_end(process.workers)
        assert saved_steps(tmp_path)[-1] >= saved + 2
        saved = saved_steps(tmp_path)[-1]
        assert [line["step"] for line in metrics(tmp_path)] == list(range(1, saved + 1))
        if number != signal.SIGKILL:
            assert process.returncode == 128 + number
            assert notes.endswith(f"saved {tmp_path}/step_{saved}; run again to resume\n")
