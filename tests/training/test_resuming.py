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
from graphsum.cli import main

STEPS = 45

# Trains, and kills itself just after the COUNT-th call of an `os` function on a half-made folder.
KILLED_IN_A_SAVE = """
import os, signal, sys
from graphsum.cli import main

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
        got, want = ([x | {"seconds": 0} for x in metrics(run)] for run in (folder, unbroken))
        assert got == want
        assert saved_steps(folder) == saved_steps(unbroken)
        assert not list(folder.glob(".step*"))

    return check


@pytest.fixture
def start(command, tmp_path):
    """Start training into tmp_path, and return once it has recorded `step`."""
    started = []

    def run(arguments, step):
        words = command("train", *arguments)
        process = psutil.Popen(words, stderr=subprocess.PIPE, text=True, start_new_session=True)
        started.append(process)
        path, deadline = tmp_path / "metrics.jsonl", time.monotonic() + 200
        while not (path.exists() and f'"step": {step},' in path.read_text()):
            assert process.poll() is None, process.stderr.read()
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


def test_workers_save_and_end_however_their_supervisor_is_stopped(start, tiny, metrics, tmp_path):
    never = 10**6
    arguments, saved = tiny(tmp_path, workers=2, max_steps=never, save_steps=never), 0
    for number in (signal.SIGINT, signal.SIGKILL, signal.SIGTERM):
        process = start(arguments, saved + 2)
        assert len(process.workers) >= 3  # with Paddle's launcher
        os.killpg(process.pid, number)
        notes = process.communicate(timeout=60)[1]
        assert_all_end(process.workers)
        assert saved_steps(tmp_path)[-1] >= saved + 2
        saved = saved_steps(tmp_path)[-1]
        assert [line["step"] for line in metrics(tmp_path)] == list(range(1, saved + 1))
        if number != signal.SIGKILL:
            assert process.returncode == 128 + number
            assert notes.endswith(f"saved {tmp_path}/step_{saved}; run again to resume\n")
