"""The part that sets each baseline apart."""

import numpy as np
import paddle
import pytest
from scipy.special import softmax

from graphsum.data.example import Example
from graphsum.models.pointer.network import PointerGenerator
from graphsum.models.weights import build_model
from graphsum.settings.job import Settings
from graphsum.text.loading import load_tokenizer

pytestmark = pytest.mark.usefixtures("each_kernel_form")


@pytest.fixture
def build(newsroom):
    def model(**values):
        paddle.seed(0)
        settings = Settings(hidden_size=16, initializer_range=0.3, enc_word_layers=1, **values)
        network = build_model(settings.model, load_tokenizer(newsroom / "vocab.model"))
        network.eval()
        return network

    return model


def read(model, *paragraphs):
    example = Example("", list(map(np.array, paragraphs)), {"similarity": np.eye(len(paragraphs))})
    return model.read([example]).map(paddle.to_tensor)


@pytest.mark.parametrize("global_layers", [0, 1])
def test_paragraphs_meet_in_the_global_layer_alone(build, global_layers):
    model = build(model_name="hierarchical", enc_graph_layers=global_layers, num_attention_heads=2)
    one, other = (
        model.encoder(read(model, [20, 21, 22], second), model.words).tokens.numpy()[:3]
        for second in ([30, 31], [40, 41])
    )
    assert (np.abs(one - other).max() > 1e-3) == bool(global_layers)


def test_himap_multiplies_the_attention_by_the_softmax_of_marginal_relevance(build):
    model, lengths = build(model_name="himap"), [3, 2, 4]
    memory, _ = model.build_memory(read(model, [20, 21, 22], [30, 31], [40, 41, 42, 43]))
    state, ranker = 9 * paddle.randn([1, 1, 16]), model.ranker
    ends = paddle.to_tensor(memory.states.numpy()[:, np.cumsum(lengths) - 1])
    sentences = ranker.lstm(ends)[0].numpy()[0]
    alike = softmax(np.tanh(sentences @ ranker.likeness.weight.numpy() @ sentences.T), -1)
    relevance = sentences @ ranker.relevance.weight.numpy() @ state.numpy().ravel()
    mmr = 0.5 * relevance - 0.5 * (alike * (1 - np.eye(3))).max(-1)
    plain = softmax(PointerGenerator.attention_scores(model, state, memory).numpy().ravel())
    wanted = plain * np.repeat(softmax(mmr), lengths)

    _, weights, _ = model.attend(state, paddle.zeros([1, 1, 128]), memory)
    np.testing.assert_allclose(weights.numpy().ravel(), wanted / wanted.sum(), atol=1e-5)
    assert np.abs(weights.numpy().ravel() - plain).max() > 1e-3
