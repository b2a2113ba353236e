"""Two workers on loopback against one process. Without dropout, which differs by worker."""

import os
import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file

from graphsum.commands import main
from graphsum.data import open_dataset
from graphsum.training.launcher import _environment

pytestmark = pytest.mark.slow

# 22 examples in updates of 4 leave 2 over. Epsilon is large, or Adam would turn the rounding noise
# of a gradient that is truly zero into a full step.
EXACT = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "eps": 1e-3, "max_steps": 8}

# As sitecustomize.py, it notes which cards each worker sees.
NOTE_CARDS = """
import os, pathlib

if rank := os.environ.get("PADDLE_TRAINER_ID"):
    seen = os.environ.get("CUDA_VISIBLE_DEVICES", "all") + os.environ.get("FLAGS_selected_gpus", "")
    pathlib.Path(__file__).with_name(f"cards.{rank}").write_text(seen)
"""


@pytest.fixture(scope="module")
def flags(tiny, newsroom):
    return lambda folder, **changes: tiny(folder, dev_set=newsroom / "dev", **EXACT | changes)


@pytest.fixture(scope="module")
def alone(flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    assert main(["train", *flags(folder)]) == 0
    return folder


@pytest.fixture
def assert_same_run(alone, metrics):
    def check(folder, reference=alone):
        got, want = (load_file(run / "step_8/model.safetensors") for run in (folder, reference))
        difference = max(np.abs(got[name] - want[name]).max() for name in want)
        print(f"largest difference of a weight: {difference:.1e}")
        assert difference < 1e-5
        for line, wanted in zip(metrics(folder), metrics(reference), strict=True):
            timed = {name: line[name] for name in ("seconds", "tokens_per_second")}
            assert line == pytest.approx(wanted | timed, abs=1e-5)

    return check


def test_the_examples_have_unequal_token_counts(newsroom):
    assert len(set(open_dataset(newsroom / "train").target_lengths)) > 8


def test_accumulation_equals_a_larger_batch(cli, flags, assert_same_run, tmp_path):
    assert cli("train", *flags(tmp_path, batch_size=1, accumulate_steps=4)).returncode == 0
    assert_same_run(tmp_path)


def test_a_batch_split_into_passes_gives_the_same_updates(cli, flags, assert_same_run, tmp_path):
    assert cli("train", *flags(tmp_path, batch_size=4, max_pass_tokens=1)).returncode == 0
    assert_same_run(tmp_path)


def test_two_accumulating_cpu_workers_beside_one_card_equal_one_process(
    command, flags, assert_same_run, tmp_path, tmp_path_factory, monkeypatch
):
    site = tmp_path_factory.mktemp("site")
    (site / "sitecustomize.py").write_text(NOTE_CARDS)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    words = command("train", *flags(tmp_path, workers=2, batch_size=1, accumulate_steps=2))
    result = subprocess.run(words, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert "2 x cpu" in result.stderr
    assert result.stderr.count("step 8/8") == 1
    assert [path.read_text() for path in site.glob("cards.*")] == ["", ""]
    assert_same_run(tmp_path)


def test_paddles_launcher_trains_when_a_worker_lacks_a_batch_and_goes_on_to_decode(
    under_launcher, flags, assert_same_run, tmp_path
):
    run, results = tmp_path / "run", tmp_path / "results"
    under_launcher("train.py", *flags(run, batch_size=2, do_test=True, decode_path=results))
    assert_same_run(run)
    assert len((results / "test_final_preds.candidate").read_text().splitlines()) == 5


def test_a_worker_that_never_has_a_batch_changes_nothing(
    cli, under_launcher, flags, assert_same_run, tmp_path
):
    one, two = tmp_path / "one", tmp_path / "two"
    assert cli("train", *flags(one, batch_size=22)).returncode == 0
    under_launcher("train.py", *flags(two, batch_size=22))
    assert_same_run(two, one)


def test_a_workers_error_is_the_supervisors_one_message(command, tiny, run_copy, tmp_path):
    weights = run_copy / "step_12/model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    words = command("train", *tiny(tmp_path / "new", workers=2, init_pretraining_params=run_copy))
    result = subprocess.run(words, capture_output=True, text=True, timeout=300)
    assert result.returncode == 2
    assert result.stderr.startswith(f"graphsum: {weights} is missing, cut or damaged")
    assert len(result.stderr.splitlines()) == 1


def test_each_gpu_worker_gets_a_card_and_keeps_nccl_on_loopback(monkeypatch):
    monkeypatch.setenv("NCCL_SOCKET_IFNAME", "eth0")
    monkeypatch.setenv("NCCL_COMM_ID", "node1:9000")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    for rank in range(2):
        variables = _environment(rank, 2, True, "127.0.0.1:1", [])
        assert variables["FLAGS_selected_gpus"] == str(rank)
        assert variables["CUDA_VISIBLE_DEVICES"] == "4,6"
        assert variables["NCCL_SOCKET_IFNAME"] == "lo"
        assert "NCCL_COMM_ID" not in variables
