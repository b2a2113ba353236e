"""Each fused kernel, and its gradients, against the portable one over awkward shapes."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from types import SimpleNamespace

import numpy as np
import paddle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from paddle.static import InputSpec

from graphsum.kernels import fused, portable
from graphsum.kernels.fused.build import load_operators
from graphsum.kernels.layout import padding_bias
from graphsum.kernels.precision import compact_memory

pytestmark = pytest.mark.skipif(int(paddle.version.major) < 3, reason="needs PaddlePaddle 3")

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
sizes = st.sampled_from([1, 2, 3, 7, 8, 9, 16, 17, 33, 65, 130])
large_sizes = st.one_of(sizes, st.sampled_from([257, 400, 1030]))
head_counts = st.integers(1, 3)
head_widths = st.sampled_from([1, 3, 8, 12, 16, 33])
groups = st.lists(st.lists(sizes, min_size=1, max_size=3), min_size=1, max_size=3)


@pytest.fixture(autouse=True, scope="module")
def _operators():
    operators = load_operators()
    operators.graphsum_configure(1)
    if asked := re.search(r"-DGRAPHSUM_LANES=(\d+)", os.environ.get("CXX", "")):
        assert operators.graphsum_lanes() == int(asked[1])


def normal(*shapes):
    random = np.random.default_rng(0)
    return [random.standard_normal(shape).astype(np.float32) for shape in shapes]


def segments_of(groups):
    lengths = np.zeros((len(groups), max(map(len, groups))), np.int64)
    for row, group in zip(lengths, groups, strict=True):
        row[: len(group)] = group
    present = np.arange(lengths.max()) < lengths[..., None]
    grid = np.zeros(present.shape, np.int64)
    grid[present] = np.arange(lengths.sum())
    arrays = {"lengths": lengths, "grid": grid, "slots": np.flatnonzero(present)}
    return SimpleNamespace(**{name: paddle.to_tensor(array) for name, array in arrays.items()})


def with_gradients(function, form, arrays):
    paddle.seed(0)
    inputs = [paddle.to_tensor(array, stop_gradient=False) for array in arrays]
    output = function(form, *inputs)
    (output * paddle.to_tensor(normal(output.shape)[0])).sum().backward()
    return [output.numpy(), *(tensor.grad.numpy() for tensor in inputs)]


def assert_close(got, want):
    for one, other in zip(got, want, strict=True):
        np.testing.assert_allclose(one, other, rtol=0, atol=2e-4 * max(1, np.abs(other).max()))


def assert_forms_agree(function, arrays):
    assert_close(*(with_gradients(function, form, arrays) for form in (fused, portable)))


def assert_forms_agree_in_decoding(function, arrays):
    """`function` gives a list of tensors."""
    with paddle.no_grad():
        got, want = (function(form, *map(paddle.to_tensor, arrays)) for form in (fused, portable))
    assert [tensor.shape for tensor in got] == [tensor.shape for tensor in want]
    assert_close([tensor.numpy() for tensor in got], [tensor.numpy() for tensor in want])


@quick
@given(large_sizes, large_sizes, large_sizes)
def test_linear(rows, inputs, outputs):
    x, weight, bias = arrays = normal((rows, inputs), (inputs, outputs), (outputs,))
    assert_forms_agree(lambda form, *tensors: form.linear(*tensors), arrays)
    for stored, transposed in ((weight, False), (weight.T.copy(), True)):
        packed = fused.pack_weight(paddle.to_tensor(stored), transposed)
        got = fused.linear(paddle.to_tensor(x), packed, paddle.to_tensor(bias))
        assert_close([got.numpy()], [x @ weight + bias])


@quick
@given(large_sizes, sizes.filter(lambda width: width > 2))
def test_layer_norm(rows, width):
    arrays = normal((2, rows, width), (width,), (width,))
    assert_forms_agree(lambda form, *tensors: form.layer_norm(*tensors, 1e-6), arrays)


@quick
@given(sizes, large_sizes, sizes)
def test_linear_relu(rows, inputs, outputs):
    arrays = normal((rows, inputs), (inputs, outputs), (outputs,))
    assert_forms_agree(lambda form, *tensors: form.linear_relu(*tensors, 0.0), arrays)
    assert_forms_agree_in_decoding(lambda form, *tensors: [form.linear_relu(*tensors, 0.0)], arrays)


@quick
@given(sizes, large_sizes, sizes)
def test_linear_gelu(rows, inputs, outputs):
    x, weight, bias = normal((rows, inputs), (inputs, outputs), (outputs,))
    arrays = x, weight * 2 / inputs**0.5, bias
    assert_forms_agree(lambda form, *tensors: form.linear_gelu(*tensors), arrays)
    assert_forms_agree_in_decoding(lambda form, *tensors: [form.linear_gelu(*tensors)], arrays)


@quick
@given(large_sizes, large_sizes, large_sizes, st.booleans())
def test_int8_is_exact_where_nothing_rounds_and_near_elsewhere(rows, inputs, outputs, transposed):
    def product(form, x, weight, bias):
        packed = form.pack_weight(
            weight.t().contiguous() if transposed else weight, transposed, True
        )
        return [form.linear_relu(x, packed, bias, 0.0)]

    x, weight, bias = arrays = normal((rows, inputs), (inputs, outputs), (outputs,))
    with paddle.no_grad():
        [got] = product(fused, *map(paddle.to_tensor, arrays))
    assert np.abs(got.numpy() - np.maximum(x @ weight + bias, 0)).max() < 0.08 * inputs**0.5
    # At the extremes too, where products of bytes would saturate 16 bits.
    x, weight = (200 * x).round().clip(-127, 127), (60 * weight).round().clip(-31, 31)
    weight[:8] = 0
    x[:, 0], weight[0] = 127, 126 * (-1) ** np.arange(outputs)
    assert_forms_agree_in_decoding(product, [x / 64, weight / 8, bias])


def test_linear_without_rows_has_zero_gradients():
    _, _, *gradients = with_gradients(
        lambda form, *tensors: form.linear(*tensors), fused, normal((0, 20), (20, 30), (30,))
    )
    assert_close(gradients, [np.zeros((20, 30)), np.zeros(30)])


@quick
@given(st.integers(1, 3), sizes, head_counts, head_widths)
def test_causal_attention(batch, length, heads, head_width):
    arrays = normal(*[(batch, length, heads * head_width)] * 3)
    assert_forms_agree(lambda form, *qkv: form.attention(*qkv, heads, None, 0.0), arrays)


def biased(batch, queries, keys, heads, head_width, shared, rate=0.0):
    """`shared` says along which of batch, heads and queries the bias is one."""
    width = heads * head_width
    bias = [1 if one else size for one, size in zip(shared, (batch, heads, queries), strict=True)]

    def attend(form, query, key, value, bias):
        return form.attention(query, key, value, heads, bias, rate)

    return attend, normal((batch, queries, width), *[(batch, keys, width)] * 2, (*bias, keys))


@pytest.mark.parametrize("shared", list(product([False, True], repeat=3)))
@settings(quick, max_examples=10)
@given(st.integers(1, 3), sizes, sizes, head_counts, head_widths)
def test_attention_with_a_learned_or_constant_bias(shared, batch, queries, keys, heads, head_width):
    attend, arrays = biased(batch, queries, keys, heads, head_width, shared)
    assert_forms_agree(attend, arrays)
    constant = paddle.to_tensor(arrays.pop())
    assert_forms_agree(lambda *inputs: attend(*inputs, constant), arrays)


@pytest.mark.parametrize("source", ["parameter", "operator", "input", "constant"])
def test_attention_bias_in_a_static_graph(source):
    class Network(paddle.nn.Layer):
        def __init__(self, form):
            super().__init__()
            self.form, self.slopes = form, self.create_parameter([1, 2, 1, 1])
            self.weight, self.shift = self.create_parameter([8, 2]), self.create_parameter([2])

        def forward(self, states, given):
            bias = given
            if source == "parameter":
                bias = given * self.slopes
            if source == "operator":
                by_key = self.form.linear(states.detach(), self.weight, self.shift)
                bias = by_key.transpose([0, 2, 1]).unsqueeze(2)
            return self.form.attention(states, states, states, 2, bias, 0.0)

    results = []
    for form in (fused, portable):
        paddle.seed(0)
        network = Network(form)
        if form is fused:
            specs = [InputSpec([None, None, 8]), InputSpec([None, 1, None, None])]
            network = paddle.jit.to_static(network, input_spec=specs, full_graph=True)
        results.append([])
        for batch, length in ((2, 5), (3, 70)):
            shapes = (batch, length, 8), (batch, 1, length, length)
            states, given = map(paddle.to_tensor, normal(*shapes))
            states.stop_gradient, given.stop_gradient = False, source != "input"
            network(states, given).square().sum().backward()
            learned = {"parameter": network.slopes, "operator": network.weight, "input": given}
            results[-1] += [states.grad.numpy(), learned.get(source, states).grad.numpy().copy()]
    assert_close(*results)


@quick
@given(groups, head_counts, head_widths)
def test_segment_attention(lengths, heads, head_width):
    segments = segments_of(lengths)
    arrays = normal(*[(len(segments.slots), heads * head_width)] * 3)
    assert_forms_agree(
        lambda form, *qkv: form.segment_attention(*qkv, heads, segments, 0.0), arrays
    )


@quick
@given(st.integers(1, 7), st.integers(1, 6), sizes)
def test_lstm(rows, steps, width):
    weights = (5, 4 * width), (4 * width,), (width, 4 * width)
    arrays = normal((rows, steps, 5), *weights, (rows, width), (rows, width))
    arrays[3] /= width**0.5

    def hiddens_and_cell(form, *tensors):
        hiddens, cell = form.lstm(*tensors)
        return paddle.concat([hiddens, cell.unsqueeze(1)], 1)

    assert_forms_agree(hiddens_and_cell, arrays)
    assert_forms_agree(lambda form, *tensors: form.lstm(*tensors)[0], arrays)
    assert_forms_agree_in_decoding(lambda form, *tensors: form.lstm(*tensors), arrays)


@quick
@given(st.integers(1, 3), sizes, sizes, sizes)
def test_additive_scores(batch, queries, keys, width):
    arrays = normal((batch, queries, width), (batch, keys, width), (width,))
    assert_forms_agree(lambda form, *tensors: form.additive_scores(*tensors), arrays)


def segmented(lengths, queries, heads, head_width, rate=0.0, kernel="attend_by_segment"):
    segments, width = segments_of(lengths), heads * head_width
    present = (segments.lengths > 0).astype("float32").unsqueeze([1, 2])

    def attend(form, query, key, value, weights):
        memory = form.SegmentedMemory(key, value, heads, segments)
        return getattr(memory, kernel)(query, weights * present, rate)

    packed, weights = (
        (len(segments.slots), width),
        (len(lengths), heads, queries, present.shape[-1]),
    )
    return attend, normal((len(lengths), queries, width), packed, packed, weights)


def test_keys_of_no_group_have_a_zero_gradient():
    attend, (query, key, value, weights) = segmented([[5, 3], [9]], 4, 2, 8)
    longer = [np.concatenate([array, array]) for array in (key, value)]
    assert_forms_agree(attend, [query, *longer, weights])


@pytest.mark.parametrize("kernel", ["attend", "attend_by_segment"])
@quick
@given(groups, sizes, head_counts, head_widths)
def test_segmented_memory_in_training_and_in_decoding(kernel, lengths, queries, heads, head_width):
    attend, arrays = segmented(lengths, queries, heads, head_width, kernel=kernel)
    assert_forms_agree(attend, arrays)
    assert_forms_agree_in_decoding(lambda *inputs: [attend(*inputs)], arrays)


@quick
@given(st.lists(sizes, min_size=1, max_size=3), sizes, head_counts, head_widths, st.booleans())
def test_padded_memory(lengths, queries, heads, head_width, biased):
    count, keys = len(lengths), max(lengths)
    padding = padding_bias(paddle.to_tensor(lengths), keys).unsqueeze([1, 2])
    kept = paddle.to_tensor([count - 1, 0])

    def before_and_after_select(form, query, key, value, bias):
        memory = form.PaddedMemory(key, value, heads, padding)
        before = memory.attend(query, bias if biased else None, 0.0)
        memory.select(kept)
        return *before, *memory.attend(query[kept], bias[kept] if biased else None, 0.0)

    def joined(form, *tensors):
        return paddle.concat([x.flatten() for x in before_and_after_select(form, *tensors)])

    stored, by_head = (count, keys, heads * head_width), (count, heads, queries)
    arrays = normal((*by_head, head_width), stored, stored, (*by_head, keys))
    assert_forms_agree_in_decoding(before_and_after_select, arrays)
    if biased:
        assert_forms_agree(joined, arrays)


def test_padded_memory_drops_weights_even_without_gradients():
    query, key = map(paddle.to_tensor, normal((2, 2, 9, 4), (2, 50, 8)))
    with paddle.no_grad():
        memory = fused.PaddedMemory(key, key, 2, paddle.zeros([2, 1, 1, 50]))
        _, weights = memory.attend(query, None, 0.5)
    assert (weights.numpy() == 0).mean() == pytest.approx(0.5, abs=0.1)


@quick
@given(st.integers(1, 3), sizes, head_counts, head_widths)
def test_split_heads(batch, length, heads, head_width):
    arrays = normal((batch, length, heads * head_width))
    assert_forms_agree_in_decoding(lambda form, x: [form.split_heads(x, heads)], arrays)
    assert_forms_agree(lambda form, x: form.split_heads(x, heads), arrays)


@quick
@given(st.integers(1, 3), sizes, sizes, head_counts)
def test_interpolate_rows(batch, rows, columns, heads):
    edges = [-1e20, -1, -0.25, 0, rows - 1, rows - 0.25, rows, 1e20]
    positions = np.random.default_rng(0).uniform(-2, rows + 1, (batch, heads, 20, 1))
    positions[-1, -1, : len(edges), 0] = edges
    arrays = [*normal((batch, rows, columns)), positions.astype(np.float32)]
    assert_forms_agree_in_decoding(lambda form, *inputs: [form.interpolate_rows(*inputs)], arrays)
    assert_forms_agree(lambda form, *inputs: form.interpolate_rows(*inputs), arrays)


@quick
@given(st.integers(1, 3), sizes, head_counts, head_widths)
def test_relative_scores(batch, length, heads, head_width):
    width = heads * head_width
    arrays = normal(*[(batch, length, width)] * 2, *[(2 * length, width)] * 2)
    assert_forms_agree_in_decoding(
        lambda form, query, key, *tables: [form.relative_scores(query, key, tables, heads)], arrays
    )


def in_16_bits(array):
    return (array.view(np.uint32) & 0xFFFF0000).view(np.float32)


@pytest.mark.parametrize("kernel", ["attend", "attend_by_segment"])
@quick
@given(groups, sizes, head_counts, st.sampled_from([1, 4, 16, 64]))  # their scales round nothing
def test_segmented_memory_in_16_bits(kernel, lengths, queries, heads, head_width):
    attend, arrays = segmented(lengths, queries, heads, head_width, kernel=kernel)
    with compact_memory(True):
        assert_forms_agree_in_decoding(lambda *x: [attend(*x)], list(map(in_16_bits, arrays)))


@pytest.mark.parametrize("compact", [False, True])
@quick
@given(st.integers(1, 3), st.integers(1, 5), head_counts, head_widths, st.integers(1, 20))
def test_beam_cache_follows_reordering(compact, count, beams, heads, head_width, steps):
    random = np.random.default_rng(0)
    with compact_memory(compact):
        caches = fused.KeyValueCache(steps), portable.KeyValueCache(steps)
    for step in range(steps):
        drawn = random.standard_normal((3, count, beams, heads * head_width), np.float32)
        qkv = list(map(paddle.to_tensor, in_16_bits(drawn)))
        got, want = (cache.attend(0, *qkv, heads).numpy() for cache in caches)
        assert_close([got], [want])
        kept = np.arange(count)[1:] if step == 3 and count > 1 else np.arange(count)
        count = len(kept)
        parents = kept[:, None] * beams + random.integers(beams, size=(count, beams))
        for cache in caches:
            cache.reorder(paddle.to_tensor(parents.ravel()))


@quick
@given(sizes, st.sampled_from([1, 5, 16, 20]), st.sampled_from([1, 7, 1024, 1025, 2500]))
def test_label_log_probs(rows, width, size):
    labels = paddle.to_tensor(np.random.default_rng(0).integers(size, size=rows))
    assert_forms_agree(
        lambda form, *tensors: paddle.stack(form.label_log_probs(*tensors, labels)),
        normal((rows, width), (size, width), (size,)),
    )


@quick
@given(st.sampled_from([6, 17, 513, 1500]), st.integers(1, 5), st.sampled_from([None, 0, 5, -1]))
def test_top_log_probs(size, count, banned):
    (logits,) = normal((2, 3, size))
    logits[..., banned or 0] += 9
    banned = size - 1 if banned == -1 else banned
    got, want = (
        f.top_log_probs(paddle.to_tensor(logits), count, banned) for f in (fused, portable)
    )
    assert got[1].tolist() == want[1].tolist()
    assert_close([got[0].numpy()], [want[0].numpy()])


@quick
@given(large_sizes, sizes, head_counts)
def test_with_copies(size, tokens, beams):
    logits, scores = map(paddle.to_tensor, normal((2, beams, size), (2, beams, tokens + 1)))
    weights = paddle.nn.functional.softmax(3 * scores)
    ids = paddle.to_tensor(np.random.default_rng(0).integers(size, size=(2, 1, tokens)))
    inputs = logits, weights[..., -1:], weights[..., :-1], ids
    got, want = (form.with_copies(*inputs).numpy() for form in (fused, portable))
    assert_close([got], [want])
    np.testing.assert_allclose(np.exp(got).sum(-1), 1, atol=1e-5)


def relu_dropout(states, rate):
    width = states.shape[-1]
    return fused.linear_relu(states, paddle.eye(width), paddle.zeros([width]), rate)


@pytest.mark.parametrize("kernel", [fused.dropout, relu_dropout])
def test_dropout_is_fair_seeded_and_shares_its_mask_with_the_gradient(kernel):
    ones = paddle.ones([301, 333])
    ones.stop_gradient = False
    paddle.seed(1)
    first, second = kernel(ones, 0.25), kernel(ones, 0.25)
    first.sum().backward()
    np.testing.assert_array_equal(ones.grad.numpy(), first.numpy())
    np.testing.assert_allclose(np.unique(first.numpy()), [0, 4 / 3])
    dropped = first.numpy() == 0
    assert dropped.mean() == pytest.approx(0.25, abs=0.01)
    for other in (second.numpy() == 0, np.roll(dropped, 1, 0), np.roll(dropped, 1, 1)):
        assert (dropped & other).mean() == pytest.approx(0.25**2, abs=0.005)
    paddle.seed(1)
    np.testing.assert_array_equal(kernel(ones, 0.25).numpy(), first.numpy())


@pytest.mark.parametrize(
    "case",
    [
        partial(segmented, [[70, 3], [9]], 70, 2, 5, kernel="attend"),
        partial(segmented, [[70, 3], [9]], 70, 2, 5, kernel="attend_by_segment"),
        partial(biased, 2, 70, 9, 2, 5, (False, True, False)),
    ],
)
def test_attention_dropout_keeps_the_mean_and_has_the_right_gradient(case):
    attend, arrays = case(rate=0.3)
    output, *gradients = with_gradients(attend, fused, arrays)
    (probe,) = normal(output.shape)
    for index, gradient in enumerate(gradients):
        step = 0.1 * gradient / np.linalg.norm(gradient)
        moved = (
            [a + sign * step if i == index else a for i, a in enumerate(arrays)] for sign in (1, -1)
        )
        high, low = ((with_gradients(attend, fused, each)[0] * probe).sum() for each in moved)
        assert (high - low) / 2 == pytest.approx((gradient * step).sum(), rel=0.01)

    tensors = [paddle.to_tensor(array) for array in arrays]
    mean = np.mean([attend(fused, *tensors).numpy() for _ in range(300)], axis=0)
    plain = case()[0](fused, *tensors).numpy()
    assert np.abs(mean - plain).mean() < 0.1 * np.abs(output - plain).mean()


def assert_threads_do_not_matter(function, arrays):
    results = []
    for threads in (3, 1):
        load_operators().graphsum_configure(threads)
        results.append(with_gradients(function, fused, arrays))
    for one, other in zip(*results, strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("shared", list(product([False, True], repeat=3)))
def test_a_bias_gradient_does_not_depend_on_the_number_of_threads(shared):
    assert_threads_do_not_matter(*biased(3, 70, 130, 4, 8, shared, rate=0.1))


def test_callers_on_several_threads_share_the_pool():
    x, weight, bias = map(paddle.to_tensor, normal((40, 64), (64, 256), (256,)))
    want = fused.linear(x, weight, bias).numpy()
    load_operators().graphsum_configure(4)
    with ThreadPoolExecutor(3) as callers:
        results = list(callers.map(lambda _: fused.linear(x, weight, bias).numpy(), range(2000)))
    load_operators().graphsum_configure(1)
    assert all(np.array_equal(result, want) for result in results)


def test_results_do_not_depend_on_the_number_of_threads():
    attend, arrays = segmented([[70, 3], [9]], 150, 4, 16, rate=0.1)
    arrays += normal((1100, 64), (1100,), (64, 64), (64,))
    labels = paddle.arange(300)

    def network(form, query, key, value, weights, table, bias, matrix, gain):
        states = form.layer_norm(attend(form, query, key, value, weights), gain, gain, 1e-6)
        states = form.linear_relu(states, matrix, gain, 0.1).flatten(0, 1)
        return paddle.stack(form.label_log_probs(states, table, bias, labels))

    assert_threads_do_not_matter(network, arrays)
