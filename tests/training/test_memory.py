"""Passes are sized to the memory, and shrink when it runs out all the same."""

import gc
import threading
from types import SimpleNamespace

import numpy as np
import paddle
import pytest
from safetensors.numpy import load_file

from graphsum.data.splits import Split
from graphsum.models.weights import build_model
from graphsum.recipes.settings import Settings
from graphsum.runtime.devices import start_paddle
from graphsum.runtime.memory import GIB, allocated, peak_of, unless_out_of_memory
from graphsum.runtime.passes import largest_example
from graphsum.runtime.workers import ProcessGroup
from graphsum.text.loading import load_tokenizer
from graphsum.training.updater import Updater

# Epsilon is large, or Adam would turn the rounding noise of a zero gradient into a full step.
EXACT = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "eps": 1e-3, "batch_size": 8}


@pytest.fixture
def sizes(monkeypatch):
    """The clusters of each pass. A pass that `fails` runs out of memory after its backward."""
    seen, backpropagate = SimpleNamespace(all=[], fails=lambda count: False), Updater.backpropagate

    def watched(self, source, target, **keywords):
        loss = backpropagate(self, source, target, **keywords)
        seen.all.append(len(target.labels))
        if seen.fails(seen.all[-1]):
            raise MemoryError("ResourceExhaustedError: Out of memory error on GPU 0")
        return loss

    monkeypatch.setattr(Updater, "backpropagate", watched)
    return seen


def test_running_out_of_memory_ends_with_the_weights_of_an_undisturbed_run(
    cli, tiny, sizes, metrics, tmp_path
):
    runs = tmp_path / "undisturbed", tmp_path / "disturbed"
    assert cli("train", *tiny(runs[0], **EXACT)).returncode == 0
    sizes.all.clear()
    sizes.fails = lambda count: len(sizes.all) > 1 and count > 3
    result = cli("train", *tiny(runs[1], **EXACT))
    assert (result.returncode, max(sizes.all[-3:])) == (0, 3), result.stderr
    assert "out of memory; going on in passes of at most 3 clusters" in result.stderr
    want, got = (load_file(run / "step_4/model.safetensors") for run in runs)
    assert max(np.abs(got[name] - want[name]).max() for name in want) < 1e-6
    want, got = ([line["loss"] for line in metrics(run)] for run in runs)
    assert got == pytest.approx(want, abs=1e-5)


def test_a_cluster_that_does_not_fit_alone_names_the_remedy(cli, tiny, sizes, tmp_path):
    sizes.fails = lambda count: True
    result = cli("train", *tiny(tmp_path, device_memory=1))
    assert result.returncode == 1
    assert "alone does not fit in the device's memory; lower --max_para_num" in result.stderr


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
    updater = Updater(model, split, settings, ProcessGroup(settings))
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
