import os
import select
import signal
import subprocess
import sys

import pytest

from graphsum.runtime.errors import GraphSumError
from graphsum.runtime.processes import PARENT_VARIABLE, run_program, worker_pool

BUSY_POOL = """
import os, time
from graphsum.runtime.processes import worker_pool

with worker_pool(1, abs, "", long_tasks=True) as pool:
    print(pool.submit(os.getpid).result(), flush=True)
    pool.submit(time.sleep, 100).result()
"""

INTERRUPTED_AT_START = """
import os, signal
from graphsum.runtime.processes import worker_pool

if __name__ != "__main__":  # a worker, still importing
    os.killpg(0, signal.SIGINT)  # the script has a session of its own
else:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
    try:
        with worker_pool(1, abs, "") as pool:
            pool.submit(abs, 1).result()
    except KeyboardInterrupt:
        print("interrupted")
"""

LATE_COMMAND = """
import time
from graphsum.runtime.processes import command_lifetime

with command_lifetime():
    time.sleep(100)
"""

# The program holds a named pipe open for as long as it, or its child, lives.
BUSY_PROGRAM = """
import sys
from graphsum.runtime.processes import run_program

pipe, script = sys.argv[1:]
words = ["sh", "-c", f"exec >'{pipe}'; sleep 0.5; echo up; {script}"]
run_program(words, has_children="&" in script)
"""


def test_a_program_gives_its_status_and_output():
    result = run_program(["sh", "-c", "echo out; echo err >&2; exit 3"])
    assert (result.returncode, result.stdout, result.stderr) == (3, b"out\n", b"err\n")


@pytest.mark.parametrize("script", ["exec sleep 100", "sleep 100 & wait"])
def test_a_program_ends_with_a_killed_parent(script, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    words = [sys.executable, "-c", BUSY_PROGRAM, tmp_path / "pipe", script]
    with subprocess.Popen(words) as parent, (tmp_path / "pipe").open("rb") as pipe:
        assert pipe.readline() == b"up\n"
        parent.kill()
        assert select.select([pipe], [], [], 60)[0]
        assert pipe.read() == b""


def test_a_command_ends_if_its_starter_died_before_it_began():
    with subprocess.Popen([sys.executable, "-c", ""]) as starter:
        pass
    environment = os.environ | {PARENT_VARIABLE: str(starter.pid)}
    late = subprocess.run([sys.executable, "-c", LATE_COMMAND], env=environment, timeout=60)
    assert late.returncode == -signal.SIGTERM


def test_a_dead_worker_is_one_message():
    with (
        pytest.raises(GraphSumError, match=r"died.*; try less"),
        worker_pool(1, abs, "try less") as pool,
    ):
        pool.submit(os._exit, 1).result()


def test_workers_end_with_a_killed_parent():
    with subprocess.Popen([sys.executable, "-c", BUSY_POOL], stdout=subprocess.PIPE) as parent:
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        assert parent.communicate(timeout=30)[0] == b""  # the worker held this pipe open too


def test_ctrl_c_while_a_worker_starts_prints_no_traceback(tmp_path):
    (tmp_path / "script.py").write_text(INTERRUPTED_AT_START)
    words = [sys.executable, tmp_path / "script.py"]
    result = subprocess.run(words, capture_output=True, start_new_session=True, timeout=60)
    assert (result.stdout, result.stderr) == (b"interrupted\n", b"")
