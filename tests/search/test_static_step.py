"""A step is one static graph with the portable kernels, and a replay with the fused ones."""

import gc
import sys
from collections import Counter
from contextlib import ExitStack
from itertools import pairwise
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import paddle
import pytest

from graphsum import kernels
from graphsum.data import Example
from graphsum.inference.generator import SummaryGenerator
from graphsum.models.start import start_paddle
from graphsum.models.weights import build_model
from graphsum.runtime.memory import allocated
from graphsum.search import static
from graphsum.settings.job import Settings

pytestmark = pytest.mark.skipif(int(paddle.version.major) < 3, reason="needs PaddlePaddle 3")

VOCABULARY = SimpleNamespace(size=12, start_id=0, end_id=1, pad_id=2, break_id=3)
TINY = {"hidden_size": 16, "num_attention_heads": 2, "enc_word_layers": 1, "dec_graph_layers": 2}
TINY |= {"initializer_range": 0.3, "embedding_size": 8, "max_para_num": 6}
SEARCH = {"beam_size": 3, "min_out_len": 5, "max_out_len": 9, "block_trigram": False}
BART = {"model_type": "bart", "vocab_size": VOCABULARY.size, "hidden_size": 16}
BART |= {"num_attention_heads": 2, "intermediate_size": 32}
BART |= {"num_hidden_layers": 1, "decoder_layers": 2}
SYSTEMS = {
    "graphsum": {},
    "copying": {"copy_mechanism": True},
    "flat": {"model_name": "flat"},
    "hierarchical": {"model_name": "hierarchical", "copy_mechanism": True},
    "bart": {"model_name": "graphsum-bart", "encoder_config": BART, "copy_mechanism": True},
    "closed_bart": {"model_name": "graphsum-bart", "encoder_config": BART, "close_gates": True},
    "pointer": {"model_name": "pointer"},
    "himap": {"model_name": "himap"},
    "greedy": {"copy_mechanism": True, "beam_size": 1},
    "greedy_bart": {"model_name": "graphsum-bart", "encoder_config": BART, "beam_size": 1},
    "greedy_himap": {"model_name": "himap", "beam_size": 1},
}


def examples(*clusters):
    """The end token is in each source, so that copying ends summaries too."""
    random = np.random.default_rng(0)
    return [
        Example(
            "",
            [random.choice([1, *range(4, 12)], length) for length in lengths],
            {"similarity": random.random((len(lengths),) * 2, np.float32)},
        )
        for lengths in clusters
    ]


BATCHES = [examples([1]), examples([5, 2, 7], [3], [4, 4, 1, 6], [2, 2], [6], [1, 3, 3])]


# The profiler does not see these, because the interpreter calls them directly.
OPERATORS = "add radd sub rsub mul rmul truediv rtruediv floordiv mod pow matmul eq ne lt le gt ge"
METHODS = {"numpy", "contiguous", "clone", "_copy_to", "_getitem_dygraph", "_setitem_dygraph"}


def calls_by_step(decode):
    """The calls into Paddle's C++ side. The first entry covers the encoder and the first step."""
    names, step_ends = [], []

    def profile(frame, event, function):
        if event == "call" and frame.f_code.co_name == "_to_tensor_non_static":
            names.append("to_tensor")
        elif event == "c_call":
            name, owner = function.__name__, getattr(function, "__self__", None)
            on_tensor = isinstance(owner, paddle.Tensor) and name in METHODS
            if on_tensor or ".ops" in str(function.__module__) or "run_program" in name:
                names.append(name)
            if on_tensor and name == "numpy" and owner.dtype == paddle.int64 and owner.ndim == 3:
                step_ends.append(len(names))  # the proposed ids reach the host

    def counted(name):
        method = getattr(paddle.Tensor, name)
        return patch.object(paddle.Tensor, name, lambda *x: names.append(name) or method(*x))

    decode()  # builds the graphs
    with ExitStack() as stack:
        for name in OPERATORS.split():
            stack.enter_context(counted(f"__{name}__"))
        sys.setprofile(profile)
        stack.callback(sys.setprofile, None)
        decode()
    return [Counter(names[start:end]) for start, end in pairwise([0, *step_ends])]


def record(monkeypatch, owner, name):
    """The last argument of each call."""
    seen, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: seen.append(given[-1]) or real(*given))
    return seen


@pytest.fixture
def form():
    return "portable"


@pytest.fixture(params=SYSTEMS)
def generator(request, form, monkeypatch):
    monkeypatch.setenv("GRAPHSUM_KERNELS", form)
    start_paddle(use_cuda=False, threads=1)
    paddle.seed(0)
    settings = Settings(**TINY | SEARCH | SYSTEMS[request.param])
    model = build_model(settings.model, VOCABULARY)
    for name, parameter in model.named_parameters():
        if name.endswith("gate"):
            parameter.set_value(paddle.rand(parameter.shape))
    generator = SummaryGenerator(model, VOCABULARY, settings)
    # Clusters start at different lengths, so they may end, and leave the batch, at different steps.
    first_node = generator.search._first_node
    generator.search._first_node = lambda ids, *rest: first_node(ids, *rest)._replace(
        length=len(ids)
    )
    return generator


def test_one_graph_gives_the_eager_results_in_few_calls(generator, monkeypatch):
    traces, selections = (
        record(monkeypatch, static, "_step"),
        record(monkeypatch, static, "_select"),
    )
    found = [best for batch in BATCHES for best in generator(batch)]
    _, *steps = calls_by_step(lambda: generator(BATCHES[1]))
    assert (len(traces), len(selections)) == (1, 1)
    assert max(calls.total() for calls in steps) <= 40
    assert all(any("run_program" in name for name in calls) for calls in steps)
    assert {calls["numpy"] for calls in steps} == {2}  # the ids and their log-probabilities

    monkeypatch.setattr(kernels, "traceable", lambda: False)
    wanted = [best for batch in BATCHES for best in generator(batch)]
    for got, want in zip(found, wanted, strict=True):
        assert (got.ids, got.score) == (want.ids, pytest.approx(want.score, abs=1e-5))
        np.testing.assert_allclose(got.attention, want.attention, atol=1e-5)
    _, *steps = calls_by_step(lambda: generator(BATCHES[1]))
    assert min(calls.total() for calls in steps) > 40  # so the count does see operators


@pytest.mark.parametrize("form", ["fused"])
@pytest.mark.parametrize(
    "generator",
    ["graphsum", "flat", "hierarchical", "bart", "closed_bart", "greedy"],
    indirect=True,
)
def test_a_replay_gives_the_eager_results_and_hooks_see_every_step(generator, monkeypatch):
    def count_calls():
        _, *steps = calls_by_step(lambda: generator(BATCHES[0]))
        return max(calls["_run_custom_op"] for calls in steps)

    found = [best for batch in BATCHES for best in generator(batch)]
    assert count_calls() <= 10

    seen = []
    layer = generator.model.decoder.layers[0]
    layer.register_forward_post_hook(lambda _, __, output: seen.append(type(output[0])))
    wanted = [best for batch in BATCHES for best in generator(batch)]
    for got, want in zip(found, wanted, strict=True):
        assert (got.ids, got.score) == (want.ids, pytest.approx(want.score, abs=1e-5))
        np.testing.assert_allclose(got.attention, want.attention, atol=1e-5)
    assert set(seen) == {paddle.Tensor}
    assert count_calls() > 25


@pytest.mark.parametrize("generator", ["graphsum"], indirect=True)
def test_the_graph_keeps_no_tensor_of_a_finished_batch(generator):
    gc.collect()
    before = allocated()
    generator(examples(*[[30] * 6] * 40, [3]))
    # Their keys and values take 2**21 bytes. Paddle may not yet have freed the last step's own.
    assert allocated() - before < 2**20
