"""Decoding batches are sized to the memory, and shrink when it runs out all the same."""

import gc
import json
from types import SimpleNamespace

import pytest

import graphsum
from graphsum.inference import sizing
from graphsum.inference.generator import SummaryGenerator
from graphsum.models.weights import build_model
from graphsum.recipes.settings import Settings
from graphsum.runtime import start_paddle
from graphsum.runtime.memory import GIB, allocated, peak_of
from graphsum.runtime.passes import largest_example
from graphsum.search import BeamSearch
from graphsum.text import load_tokenizer


@pytest.fixture
def batches(monkeypatch):
    """The clusters of each batch. One that `fails` runs out of memory after its second step."""
    seen = SimpleNamespace(sizes=[], fails=lambda count: False)
    propose = BeamSearch._propose

    def watched(self, decoding, move):
        proposals = propose(self, decoding, move)
        if move.parents is None:
            seen.sizes.append(len(move.tokens))
        elif seen.fails(len(move.tokens)):
            raise OSError("ResourceExhaustedError: Out of memory error on GPU 0")
        return proposals

    monkeypatch.setattr(BeamSearch, "_propose", watched)
    return seen


@pytest.fixture
def infer(cli, run_copy, tmp_path):
    flags = "--init_checkpoint", run_copy, "--decode_path", tmp_path, "--report_rouge=false"
    return lambda *more: cli("infer", *flags, "--threads=1", "--use_cuda=false", *more)


@pytest.mark.usefixtures("each_kernel_form")
def test_running_out_of_memory_ends_with_the_same_summaries(infer, batches, tmp_path):
    def rows():
        lines = (tmp_path / "test_final_preds.jsonl").read_text().splitlines()
        return list(map(json.loads, lines))

    assert infer().returncode == 0
    wanted = [row | {"score": pytest.approx(row["score"], abs=1e-4)} for row in rows()]
    batches.sizes, batches.fails = [], lambda count: count > 2
    result = infer()
    assert (result.returncode, batches.sizes) == (0, [6, 3, 2, 2, 2]), result.stderr
    assert "out of memory; going on in batches of at most 2 clusters" in result.stderr
    assert rows() == wanted


def test_a_cluster_that_does_not_fit_alone_names_the_remedy(infer, batches):
    batches.fails = lambda count: True
    result = infer("--device_memory=0.000001")
    assert (result.returncode, batches.sizes) == (1, [1])
    assert "alone does not fit in the device's memory; lower --beam_size" in result.stderr


@pytest.mark.parametrize(
    ("stored", "flags", "largest"),
    [
        (None, [], 11),  # 22 clusters, in equal batches of at most 16
        (16, [], 11),
        (16, ["--device_memory=64"], 22),
        (16, ["--device_memory=64", "--decode_batch_size=16"], 11),
        (4, ["--device_memory=64"], 4),
    ],
)
def test_only_a_chosen_batch_size_beats_the_memory(
    infer, batches, run_copy, newsroom, stored, flags, largest
):
    store_batch_size(run_copy, stored)
    assert infer("--test_set", newsroom / "train", *flags).returncode == 0
    assert max(batches.sizes) == largest


def test_summarize_fills_a_card_with_an_old_checkpoint(batches, run_copy, newsroom, monkeypatch):
    store_batch_size(run_copy, 16)
    monkeypatch.setattr(sizing, "spare_memory", lambda given: 16 * GIB)
    clusters = graphsum.read_corpus(newsroom / "train.jsonl")
    list(graphsum.Summarizer.load(run_copy, use_cuda=False, threads=1).summarize_corpus(clusters))
    assert batches.sizes == [22]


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
    assert 0.25 * budget < peak_of(lambda: generator(full)) < budget
