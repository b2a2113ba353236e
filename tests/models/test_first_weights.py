"""GraphSum starts as the release does."""

import re
from collections import defaultdict

import numpy as np
import paddle
import pytest

from graphsum.models.weights import build_model, get_weights
from graphsum.settings.job import Settings
from graphsum.text.loading import load_tokenizer

SMALL = {"hidden_size": 64, "num_attention_heads": 4, "enc_word_layers": 2, "dec_graph_layers": 2}
NORMAL = re.compile(r"words|feed_forward|token_layers.*(query|key|value)")
CUT_DEVIATION = 0.8796  # of a standard normal that is cut at ±2


@pytest.fixture
def first_matrices(newsroom):
    tokenizer = load_tokenizer(newsroom / "vocab.model")

    def build(seed=1, **changes):
        paddle.seed(seed)
        weights = get_weights(build_model(Settings(**SMALL | changes).model, tokenizer))
        return {n: w for n, w in weights.items() if w.ndim == 2 and n.endswith("weight")}

    return build


@pytest.mark.parametrize("std", [0.02, 3.0])
def test_each_matrix_has_the_releases_distribution(first_matrices, std):
    for name, weight in first_matrices(initializer_range=std, weight_sharing=False).items():
        limit = np.sqrt(6 / sum(weight.shape))
        deviation = limit / np.sqrt(3)
        if NORMAL.search(name):
            limit, deviation = 2 * std, CUT_DEVIATION * std
        assert np.abs(weight).max() <= limit * 1.0001, name
        if weight.size > 4000:
            assert weight.std() == pytest.approx(deviation, rel=0.04), name


def test_matrices_of_one_shape_and_distribution_begin_equal(first_matrices):
    groups = defaultdict(list)
    for name, weight in first_matrices().items():
        groups[weight.shape, bool(NORMAL.search(name))].append(weight)
    assert len(groups[(64, 64), True]) == 6
    for first, *others in groups.values():
        assert all(np.array_equal(first, other) for other in others)


def test_the_seed_decides_every_matrix(first_matrices):
    first, again, other = map(first_matrices, (1, 1, 2))
    for name, weight in first.items():
        assert np.array_equal(weight, again[name])
        assert not np.allclose(weight, other[name])
