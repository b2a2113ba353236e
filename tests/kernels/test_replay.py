"""A replayed function gives what it would give if it ran again, or else it does run again."""

import numpy as np
import paddle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum.kernels import fused
from graphsum.kernels.fused.build import load_operators

pytestmark = pytest.mark.skipif(int(paddle.version.major) < 3, reason="needs PaddlePaddle 3")

sizes = st.sampled_from([1, 2, 3, 8, 9, 33])


@pytest.fixture(autouse=True)
def _decoding():
    load_operators().graphsum_configure(1)
    paddle.seed(0)
    with paddle.no_grad():
        yield


def runs_in_three_calls(function, shapes):
    """Also checks each result, after all the calls, against Paddle's own arithmetic."""
    runs = []
    replayed = fused.replayed(lambda states: runs.append(None) or function(states))
    inputs = [3 * paddle.randn(shape) for shape in shapes]
    for got, states in zip(list(map(replayed, inputs)), inputs, strict=True):
        for one, want in zip(got, function(states), strict=True):
            np.testing.assert_allclose(one.numpy(), want.numpy(), rtol=1e-5, atol=1e-5)
    return len(runs)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(sizes, min_size=1, max_size=4), st.integers(0, 4), st.integers(0, 4))
def test_arithmetic_is_replayed(shape, first, count):
    other = paddle.randn([size if i < count else 1 for i, size in enumerate(shape[first:])])

    def function(states):
        scaled = 2 * states * other + other
        return scaled.tanh() + states.sigmoid(), ((1 - scaled).square() + 0.5).log(), states

    assert runs_in_three_calls(function, [shape] * 3) == 1


def test_kernels_are_replayed_around_what_is_left_to_python():
    weight, bias = fused.pack_weight(paddle.randn([9, 9])), paddle.randn([9])

    def function(states):
        for _ in range(3):  # so that memory is used again
            states = fused.layer_norm(states + fused.linear(states, weight, bias), bias, bias, 1e-6)
            states = states + fused.unrecorded(lambda real: real.flip(0).cumsum(1), states)
        return (fused.linear_relu(states, weight, bias, 0.0),)

    assert runs_in_three_calls(function, [[5, 9]] * 3) == 1
    assert runs_in_three_calls(function, [[5, 9], [2, 9], [2, 9]]) == 2


KEPT, GAPPED = [], paddle.arange(8.0).reshape([2, 1, 4])


@pytest.mark.parametrize(
    "function",
    [
        paddle.exp,
        lambda states: states - states.max(),
        lambda states: states if states.numpy().sum() > 0 else states * 2,
        lambda states: states + paddle.ones([4]),
        lambda states: KEPT.append(states) or states,
        lambda states: states * GAPPED,
        lambda states: fused.top_log_probs(states, 2, None)[0],
    ],
)
def test_any_other_function_runs_every_time(function):
    assert runs_in_three_calls(lambda states: (function(states),), [[2, 3, 4]] * 3) == 4


def test_a_replaced_constant_is_not_read_again():
    constants = [paddle.ones([4])]
    replayed = fused.replayed(lambda states: (states + constants[0],))
    assert replayed(paddle.zeros([4]))[0].tolist() == [1] * 4
    constants[0] = paddle.full([4], 2.0)
    assert replayed(paddle.zeros([4]))[0].tolist() == [2] * 4
