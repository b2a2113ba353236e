"""Passes are sized to the memory, and shrink when it runs out all the same."""

import gc
import json
import os
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import paddle
import pytest
from safetensors.numpy import load_file

from graphsum.data.splits import Split
from graphsum.models.passes import largest_example
from graphsum.models.start import start_paddle, start_worker
from graphsum.models.weights import build_model
from graphsum.runtime.memory import GIB, allocated, peak_of, unless_out_of_memory
from graphsum.settings.job import Settings
from graphsum.text.loading import load_tokenizer
from graphsum.training.updater import Updater

pytestmark = pytest.mark.slow

FULL_DEVICE = Path(__file__).parents[1] / "full_device.py"
# Epsilon is large, or Adam would turn the rounding noise of a zero gradient into a full step.
EXACT = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "eps": 1e-2}
# A pass takes some 100 MB, far more than Python needs meanwhile. An update is two passes.
LARGE = {"hidden_size": 128, "enc_word_layers": 6, "max_para_num": 30, "batch_size": 11}
LARGE |= {"accumulate_steps": 2, "max_steps": 3, "max_pass_tokens": 10**6, "learning_rate": 1e-3}


def train_in(share, flags):
    """Its result, and the clusters and the success of each pass under the limit."""
    environment = os.environ | runpy.run_path(str(FULL_DEVICE))["VARIABLES"]
    words = [sys.executable, FULL_DEVICE, "train", str(share), *flags]
    result = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert result.returncode >= 0, result.stderr
    return result, json.loads(result.stdout.splitlines()[-1])


@pytest.mark.usefixtures("each_kernel_form")
def test_running_out_of_memory_ends_with_the_weights_of_an_undisturbed_run(
    cli, tiny, metrics, tmp_path
):
    runs = tmp_path / "undisturbed", tmp_path / "disturbed"
    assert cli("train", *tiny(runs[0], **EXACT, **LARGE)).returncode == 0
    # The first failure is in an update's second pass, so the first pass's gradients must go.
    result, passes = train_in(0.6, tiny(runs[1], **EXACT, **LARGE))
    assert (result.returncode, passes[0]) == (0, [11, False]), (result.stderr, passes)
    assert max(size for size, fitted in passes if fitted) >= 4, passes
    assert "out of memory; going on in passes of at most 7 clusters" in result.stderr
    want, got = (load_file(run / "step_3/model.safetensors") for run in runs)
    assert max(np.abs(got[name] - want[name]).max() for name in want) < 1e-6
    want, got = ([line["loss"] for line in metrics(run)] for run in runs)
    assert got == pytest.approx(want, abs=1e-5)


def test_a_cluster_that_does_not_fit_alone_names_the_remedy(cli, tiny, monkeypatch, tmp_path):
    monkeypatch.setattr(Updater, "backpropagate", lambda *_, **__: paddle.ones([2**24, 2**24]))
    result = cli("train", *tiny(tmp_path, device_memory=1))
    assert result.returncode == 1
    assert "alone does not fit in the device's memory; lower --max_para_num" in result.stderr


def test_a_peak_is_measured_without_the_reset_that_paddle_2_lacks(monkeypatch):
    start_paddle(use_cuda=False, threads=1)
    gc.collect()
    peak_of(lambda: paddle.ones([2**24]))  # an earlier, higher peak
    monkeypatch.delattr(paddle.base.core, "host_memory_stat_reset_peak_value", raising=False)
    before = allocated()
    assert peak_of(lambda: paddle.ones([2**20])) == pytest.approx(4 * 2**20, rel=0.01)
    assert allocated() == before


def test_another_error_is_not_taken_for_a_lack_of_memory():
    with pytest.raises(ZeroDivisionError):
        unless_out_of_memory(lambda: 1 / 0)
    assert unless_out_of_memory(lambda: paddle.ones([2**24, 2**24])) is None


@pytest.mark.parametrize("system", ["graphsum", "flat", "pointer", "tan"])
def test_a_full_pass_of_the_largest_examples_fits(newsroom, monkeypatch, system):
    monkeypatch.setenv("GRAPHSUM_KERNELS", "portable")
    start_paddle(use_cuda=False, threads=1)
    sizes = {"hidden_size": 32, "enc_word_layers": 1, "dec_graph_layers": 1, "max_tgt_len": 60}
    sizes |= {"model_name": system, "max_para_num": 6, "max_para_len": 20, "use_cuda": False}
    tokenizer, budget = load_tokenizer(newsroom / "vocab.model"), 100 * 2**20
    model = build_model(Settings(**sizes).model, tokenizer)
    # On the CPU a static graph frees tensors on another thread, so its peak depends on the load.
    model.traceable = False
    gc.collect()
    settings = Settings(**sizes, device_memory=(allocated() + budget) / GIB)
    split = Split.open(newsroom / "train", settings)
    updater = Updater(model, split, settings, start_worker(settings))
    full, *others = updater.passes.cut([largest_example(settings, tokenizer)] * 200)
    assert others
    assert 0.4 * budget < peak_of(lambda: updater.backpropagate(*full.tensors())) < budget


def test_batches_are_loaded_during_the_update_before(cli, tiny, monkeypatch, tmp_path):
    threads, load = [], Updater._load

    def watched(self, update):
        threads.append(threading.current_thread() is threading.main_thread())
        return load(self, update)

    monkeypatch.setattr(Updater, "_load", watched)
    assert cli("train", *tiny(tmp_path, max_steps=8)).returncode == 0  # into a second epoch
    assert threads == [True] + [False] * 7
