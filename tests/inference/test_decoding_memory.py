"""Decoding batches are sized to the memory, and shrink when it runs out all the same."""

import gc
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import paddle
import pytest

import graphsum
from graphsum.inference import sizing
from graphsum.inference.generator import SummaryGenerator
from graphsum.models.passes import largest_example
from graphsum.models.start import start_paddle
from graphsum.models.weights import build_model
from graphsum.runtime.memory import GIB, allocated, peak_of
from graphsum.search import BeamSearch
from graphsum.settings.job import Settings
from graphsum.text import load_tokenizer

pytestmark = pytest.mark.slow

FULL_DEVICE = Path(__file__).parents[1] / "full_device.py"


@pytest.fixture
def batches(monkeypatch):
    """The clusters of each batch."""
    sizes, decode = [], SummaryGenerator._decode

    def watched(self, examples, lengths):
        sizes.append(len(examples))
        return decode(self, examples, lengths)

    monkeypatch.setattr(SummaryGenerator, "_decode", watched)
    return sizes


@pytest.fixture
def infer(cli, run_copy, tmp_path):
    flags = "--init_checkpoint", run_copy, "--decode_path", tmp_path, "--report_rouge=false"
    return lambda *more: cli("infer", *flags, "--threads=1", "--use_cuda=false", *more)


@pytest.mark.usefixtures("each_kernel_form")
def test_running_out_of_memory_ends_with_the_same_summaries(cli, tiny, newsroom, tmp_path):
    def flags(folder):
        search = f"--beam_size={beams}", f"--min_out_len={steps}", f"--max_out_len={steps}"
        paths = "--init_checkpoint", tmp_path / "run", "--decode_path", tmp_path / folder
        data = "--test_set", newsroom / "train", f"--decode_batch_size={clusters}"
        return [*search, *paths, *data, "--report_rouge=false", "--threads=1", "--use_cuda=false"]

    def rows(folder):
        lines = (tmp_path / folder / "test_final_preds.jsonl").read_text().splitlines()
        return list(map(json.loads, lines))

    # The decoder's keys and values outweigh all else, so memory runs out in the middle of a search.
    clusters, beams, steps, layers, width = 22, 16, 24, 4, 128
    keys_and_values = clusters * beams * steps * layers * 2 * width * 4
    model = {"hidden_size": width, "dec_graph_layers": layers, "max_para_num": 2, "max_steps": 1}
    assert cli("train", *tiny(tmp_path / "run", **model)).returncode == 0
    assert cli("infer", *flags("undisturbed")).returncode == 0

    environment = os.environ | runpy.run_path(str(FULL_DEVICE))["VARIABLES"]
    # The portable cache copies itself at every step.
    room = keys_and_values * (0.9 if os.environ["GRAPHSUM_KERNELS"] == "fused" else 1.5)
    words = [sys.executable, FULL_DEVICE, "infer", str(room), *flags("disturbed")]
    result = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    searches = json.loads(result.stdout.splitlines()[-1])
    assert searches[0] == [clusters, False]
    assert max(size for size, fitted in searches if fitted) >= 6, searches
    assert "out of memory; going on in batches of at most 11 clusters" in result.stderr
    wanted = [row | {"score": pytest.approx(row["score"], abs=1e-4)} for row in rows("undisturbed")]
    assert rows("disturbed") == wanted


def test_a_cluster_that_does_not_fit_alone_names_the_remedy(infer, batches, monkeypatch):
    monkeypatch.setattr(BeamSearch, "_propose", lambda *_: paddle.ones([2**24, 2**24]))
    result = infer("--device_memory=0.000001")
    assert (result.returncode, batches) == (1, [1])
    assert "alone does not fit in the device's memory; lower --beam_size" in result.stderr


@pytest.mark.parametrize(
    ("stored", "flags", "largest"),
    [
        (None, [], 11),  # 22 clusters, in equal batches of at most 16
        (None, ["--device_memory=64"], 22),
        (None, ["--device_memory=64", "--decode_batch_size=16"], 11),
        (16, ["--device_memory=64"], 11),
    ],
)
def test_only_a_chosen_batch_size_beats_the_memory(
    infer, batches, run_copy, newsroom, stored, flags, largest
):
    store_batch_size(run_copy, stored)
    assert infer("--test_set", newsroom / "train", *flags).returncode == 0
    assert max(batches) == largest


def test_summarize_fills_a_card(batches, run_copy, newsroom, monkeypatch):
    monkeypatch.setattr(sizing, "spare_memory", lambda given: 16 * GIB)
    clusters = graphsum.read_corpus(newsroom / "train.jsonl")
    list(graphsum.Summarizer.load(run_copy, use_cuda=False, threads=1).summarize_corpus(clusters))
    assert len(batches) == 1
    assert batches[0] >= 22  # a cluster of two stories is two examples


def store_batch_size(run, size):
    for path in run.glob("*/settings.json"):
        header = json.loads(path.read_text())
        header["settings"]["decode_batch_size"] = size
        path.write_text(json.dumps(header))


@pytest.mark.parametrize("system", ["graphsum", "flat", "dmca", "pointer"])
def test_a_full_batch_of_the_longest_searches_fits(newsroom, monkeypatch, system):
    monkeypatch.setenv("GRAPHSUM_KERNELS", "portable")
    start_paddle(use_cuda=False, threads=1)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "enc_word_layers": 1}
    sizes |= {"model_name": system, "dec_graph_layers": 2, "max_para_num": 4, "max_para_len": 10}
    sizes |= {"min_out_len": 60, "max_out_len": 60, "max_src_len": 40, "block_size": 32}
    tokenizer, budget = load_tokenizer(newsroom / "vocab.model"), 8 * 2**20
    model = build_model(Settings(**sizes).model, tokenizer)
    gc.collect()
    settings = Settings(**sizes, device_memory=(allocated() + budget) / GIB)
    generator = SummaryGenerator(model, tokenizer, settings)
    full = [largest_example(settings, tokenizer)] * generator.batch_size
    assert 0.15 * budget < peak_of(lambda: generator(full)) < budget
