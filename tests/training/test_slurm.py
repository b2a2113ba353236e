"""The SLURM scripts, with stand-ins for srun and scontrol. The nodes are loopback addresses."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from graphsum.checkpoints.run_folder import saved_steps
from graphsum.data import open_dataset
from graphsum.data.dataset import open_training_set

ROOT = Path(__file__).parents[2]
# Not 127.0.0.1, which the launcher always takes for its own machine.
NODES = {"SLURM_JOB_NODELIST": "127.0.0.2,127.0.0.3", "SLURM_JOB_NUM_NODES": 2, "SLURM_JOB_ID": 7}

STAND_INS = {
    "scontrol": '[ "$1 $2" = "show hostnames" ] && echo "$3" | tr , "\\n"',
    "srun": """
        while [ "${1#--}" != "$1" ]; do shift; done
        SLURM_NODEID=1 "$@" &
        SLURM_NODEID=0 "$@"
        first=$?
        wait $! && exit $first""",
    "python": f'exec "{sys.executable}" "$@"',
}


@pytest.fixture
def sbatch(tmp_path):
    """Run a copy of a script, as SLURM does."""
    tools = tmp_path / "an environment/bin"
    tools.mkdir(parents=True)
    for name, body in STAND_INS.items():
        (tools / name).write_text(f"#!/bin/sh\n{body}\n")
        (tools / name).chmod(0o755)
    environment = {name: value for name, value in os.environ.items() if "SLURM" not in name}
    environment |= {"GRAPHSUM_ROOT": ROOT, "GRAPHSUM_VENV": tools.parent}
    environment["PATH"] = f"{tools}:{os.environ['PATH']}"

    def run(script, *arguments, **variables):
        copy = shutil.copy(ROOT / f"scripts/slurm_{script}.sh", tmp_path / "slurm_script")
        values = {name: str(value) for name, value in (environment | variables).items()}
        words = ["sh", copy, *arguments]
        return subprocess.run(
            words, cwd=tmp_path, env=values, capture_output=True, text=True, timeout=300
        )

    return run


def task(number, array):
    values = {"ID": number, "MIN": min(array), "MAX": max(array), "COUNT": len(array)}
    return {f"SLURM_ARRAY_TASK_{name}": value for name, value in values.items()}


def test_an_array_makes_every_part_also_when_a_task_is_submitted_alone(sbatch, newsroom, tmp_path):
    words = "preprocess", "my shards", newsroom / "dev.jsonl"
    words += "--vocab_path", newsroom / "vocab.model"
    for variables in (task(1, [1, 2]), task(2, [2]) | {"PARTS": 2}):
        result = sbatch(*words, **variables)
        assert result.returncode == 0, result.stderr
    joined = open_training_set(list(tmp_path.glob("my shards/part-*")))
    assert [each.id for each in joined] == [each.id for each in open_dataset(newsroom / "dev")]


@pytest.mark.parametrize(
    ("script", "variables", "remedy"),
    [
        ("preprocess", {}, "sbatch --array=1-N"),
        ("preprocess", task(1, [0, 1, 2]), "set PARTS=N"),
        ("preprocess", task(1, [1, 3]), "set PARTS=N"),
        ("preprocess", task(1, [1]) | {"GRAPHSUM_VENV": "absent"}, "run_graphsum.sh install"),
        ("train", {}, "sbatch --nodes=N"),
        ("train", NODES | {"SLURM_JOB_NODELIST": ","}, "addresses that reach each other"),
    ],
)
def test_a_wrong_submission_is_refused(sbatch, script, variables, remedy):
    result = sbatch(script, "one", "two", **variables)
    assert result.returncode == 2
    assert remedy in result.stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs several loopback addresses")
def test_two_nodes_train_one_run_on_several_folders(sbatch, tiny, newsroom, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.2", 0))
        port = probe.getsockname()[1]
    run, folders = tmp_path / "a run", (newsroom / "train", newsroom / "dev")
    machine = {"MASTER_PORT": port, "GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": 0}
    flags = *tiny(run, train_set=None), "--train_set", *folders
    result = sbatch("train", *flags, **NODES, **machine)
    logs = [path.read_text() for path in tmp_path.glob("logs/7/*/workerlog.*")]
    assert (result.returncode, len(logs)) == (0, 2), [result.stderr, *logs]
    assert "27 examples, 2 x cpu" in "".join(logs)
    assert saved_steps(run) == [4]
