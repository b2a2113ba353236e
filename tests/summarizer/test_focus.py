"""The pass over a finished summary sees what decoding computes, step by step."""

from dataclasses import replace

import numpy as np
import paddle
import pytest

from graphsum.data.dataset import open_dataset
from graphsum.models.graphsum import equations
from graphsum.models.weights import build_model
from graphsum.settings.job import Settings
from graphsum.summarizer import Sentence, Summary
from graphsum.summarizer.focus import sentence_focus
from graphsum.text import load_tokenizer

pytestmark = pytest.mark.usefixtures("each_kernel_form")

TINY = {"hidden_size": 16, "num_attention_heads": 2, "initializer_range": 0.3}
TINY |= {"enc_word_layers": 1, "enc_graph_layers": 1, "dec_graph_layers": 2}
TEXTS = "The river rose.", "Police closed the road at night."


@pytest.fixture
def focus_of(newsroom):
    example = open_dataset(newsroom / "dev")[0]
    example = replace(example, lines=range(len(example.paragraphs)))

    def focus(texts, **changes):
        settings = Settings(**TINY | changes)
        model = build_model(settings.model, load_tokenizer(newsroom / "vocab.model"))
        model.prepare_for_decoding()
        summary = Summary("", tuple(Sentence(text, ()) for text in texts), ())
        return sentence_focus(model, example, summary, settings), model, example

    return focus


def test_it_is_the_mean_of_each_sentences_steps(focus_of, monkeypatch):
    focus, model, example = focus_of(TEXTS)
    bias, positions, attention = equations.global_attention_bias, [], []

    def recording(graph, position, relation_bias):
        positions.append(position.numpy().ravel())
        return bias(graph, position, relation_bias)

    monkeypatch.setattr(equations, "global_attention_bias", recording)
    ids = model.tokenizer.encode_summary(" ".join(TEXTS))
    with paddle.no_grad():
        decoding = model.encode(model.read([example]).map(paddle.to_tensor))
        for token in ids[:-1]:
            attention.append(decoding.step(paddle.to_tensor([[token]])).attention.numpy()[0, 0])
            decoding.reorder(paddle.to_tensor([0]), None)
    spans = model.tokenizer.sentences(ids[1:-1])
    for found, steps in ((focus.attention, attention), (focus.centres, positions[1::2])):
        np.testing.assert_allclose(found, [np.mean(steps[s], axis=0) for s in spans], atol=1e-4)


def test_only_what_a_model_has_is_shown(focus_of):
    assert focus_of(TEXTS, graph_decoder=False)[0].centres.shape == (2, 0)
    assert focus_of(TEXTS, model_name="flat")[0] is None
    assert focus_of([])[0] is None


def test_sentences_past_the_position_table_are_left_out(focus_of):
    limits = {"max_position_embeddings": 64, "max_tgt_len": 64, "max_out_len": 64}
    assert 1 < len(focus_of(TEXTS * 20, **limits)[0].attention) < 40
