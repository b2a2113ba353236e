"""The kernels in plain Paddle operations, for any device. `__init__.py` describes each one."""

from collections.abc import Callable
from typing import Any, TypeVar

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from graphsum.kernels import precision
from graphsum.kernels.layout import (
    MASKED,
    Segments,
    head_scores,
    join_heads,
    padding_bias,
    size,
    split_heads,
    unpack,
)

T = TypeVar("T")


def replayed(function: Callable[[Tensor], T]) -> Callable[[Tensor], T]:
    return function


def unrecorded(function: Callable[[Tensor], Tensor], states: Tensor) -> Tensor:
    return function(states)


def linear(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return F.linear(states, weight, bias)


def pack_weight(weight: Tensor, transposed: bool = False, int8: bool = False) -> Tensor:
    weight = weight.t().contiguous() if transposed else weight
    if not int8:
        return weight
    # Rows 0, 1, 4, 5 of each eight, and the others, have at most 126 steps of one sign together.
    eights = F.pad(weight, [0, -weight.shape[0] % 8, 0, 0]).reshape([-1, 2, 2, 2, weight.shape[1]])
    positive, negative = (F.relu(sign * eights).sum([1, 3]).max([0, 1]) for sign in (1, -1))
    step = paddle.maximum(positive, negative).clip(min=1e-30) / 126
    return paddle.round(weight / step) * step


def dropout(states: Tensor, rate: float) -> Tensor:
    return F.dropout(states, rate) if rate else states


def linear_relu(states: Tensor, weight: Tensor, bias: Tensor, rate: float) -> Tensor:
    return dropout(F.relu(linear(states, weight, bias)), rate)


def linear_gelu(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return F.gelu(linear(states, weight, bias))


def layer_norm(states: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    return F.layer_norm(states, states.shape[-1], weight, bias, epsilon)


def attention(
    query: Tensor, key: Tensor, value: Tensor, heads: int, bias: Tensor | None, rate: float
) -> Tensor:
    if bias is None and precision.flash_attention_serves(query, heads):
        return precision.causal_flash_attention(query, key, value, heads, rate)
    if bias is None:
        steps = paddle.arange(1, size(query, 1) + 1)
        bias = padding_bias(steps, size(key, 1)).unsqueeze([0, 1])
    weights = dropout(F.softmax(head_scores(query, split_heads(key, heads), heads) + bias), rate)
    return join_heads(weights @ split_heads(value, heads), query.shape[-1])


def segment_attention(
    query: Tensor, key: Tensor, value: Tensor, heads: int, segments: Segments, rate: float
) -> Tensor:
    grid = segments.grid.flatten(0, 1)
    bias = padding_bias(segments.lengths.reshape([-1, 1, 1]), size(grid, 1))
    padded = attention(
        unpack(query, grid), unpack(key, grid), unpack(value, grid), heads, bias, rate
    )
    return paddle.gather(padded.flatten(0, 1), segments.slots)


def relative_scores(
    query: Tensor, key: Tensor, tables: tuple[Tensor, Tensor], heads: int
) -> Tensor:
    length = query.shape[1]

    def by_distance(states: Tensor, table: Tensor) -> Tensor:
        states, table = (split_heads(x, heads) for x in (states, table.unsqueeze(0)))
        scores = paddle.matmul(states, table, transpose_y=True).flatten(2)
        # Cut into rows that are one shorter, each row starts one column further left.
        shifted = paddle.crop(scores, [-1, -1, length * (2 * length - 1)], [0, 0, length - 1])
        return paddle.crop(shifted.reshape([0, 0, length, -1]), [-1, -1, -1, length])

    return by_distance(query, tables[0]) + by_distance(key, tables[1]).transpose([0, 1, 3, 2])


def interpolate_rows(matrix: Tensor, positions: Tensor) -> Tensor:
    rows = paddle.arange(size(matrix, 1)).astype("float32")
    found = F.relu(1 - paddle.abs(positions.flatten(1, 2) - rows)) @ matrix
    return found.reshape([0, positions.shape[1], -1, size(matrix, 2)])


def additive_scores(query: Tensor, key: Tensor, energy: Tensor) -> Tensor:
    return (paddle.tanh(query.unsqueeze(2) + key.unsqueeze(1)) * energy).sum(-1)


def lstm(
    inputs: Tensor, input_weight: Tensor, bias: Tensor, weight: Tensor, hidden: Tensor, cell: Tensor
) -> tuple[Tensor, Tensor]:
    if inputs.shape[1] == 1:  # cuDNN would copy all the weights for this one step
        gates = linear(inputs.squeeze(1), input_weight, bias) + hidden @ weight
        let_in, keep, fresh, let_out = gates.split(4, -1)
        cell = F.sigmoid(keep + 1) * cell + F.sigmoid(let_in) * paddle.tanh(fresh)
        return (F.sigmoid(let_out) * paddle.tanh(cell)).unsqueeze(1), cell
    width = weight.shape[0]
    # The operator has a second bias, and writes a gradient for every weight that it is given.
    opening = 0 * bias + (paddle.arange(4 * width) // width == 1).astype("float32")
    # Copies, because on a GPU it moves its weights into one buffer.
    weights = [input_weight.t().contiguous(), weight.t().contiguous(), bias.clone(), opening]
    # It has no half-precision form.
    by_step = inputs.astype("float32").transpose([1, 0, 2])
    state = [part.astype("float32").unsqueeze(0) for part in (hidden, cell)]
    dropout_state = paddle.nn.Layer().create_tensor(dtype="uint8")  # unallocated, as cuDNN wants
    lengths, rate, both_ways, layers, seed = None, 0.0, False, 1, 1
    rnn: Any = paddle._C_ops.rnn  # `nn.LSTM` would own the weights, in another layout
    hiddens, _, (_, last_cell) = rnn(
        *(by_step, state, weights, lengths, dropout_state, rate, both_ways),
        *(inputs.shape[-1], width, layers, "LSTM", seed, not paddle.is_grad_enabled()),
    )
    return hiddens.transpose([1, 0, 2]).contiguous(), last_cell.squeeze(0)


class PaddedMemory:
    """Keys and values of [groups, keys, width], for an attention whose weights are wanted too."""

    def __init__(self, key: Tensor, value: Tensor, heads: int, padding: Tensor) -> None:
        self.key, self.value = split_heads(key, heads), split_heads(value, heads)
        self.padding, self.width = padding, value.shape[-1]

    def attend(self, query: Tensor, bias: Tensor | None, rate: float) -> tuple[Tensor, Tensor]:
        """The context, [groups, queries, width], and the weights, [groups, heads, queries, keys].

        `query` is already scaled and split into heads. `bias` is shaped like the weights.
        """
        scores = paddle.matmul(query, self.key, transpose_y=True) + self.padding
        weights = dropout(F.softmax(scores if bias is None else scores + bias), rate)
        return join_heads(weights @ self.value, self.width), weights

    def select(self, groups: Tensor) -> None:
        self.key, self.value, self.padding = (
            paddle.gather(tensor, groups) for tensor in (self.key, self.value, self.padding)
        )


class SegmentedMemory:
    def __init__(self, key: Tensor, value: Tensor, heads: int, segments: Segments) -> None:
        self.heads, self.width, grid = heads, value.shape[-1], segments.grid.flatten(1, 2)
        self.key = split_heads(unpack(key, grid), heads)
        self.value = split_heads(unpack(value, grid), heads)
        # Shaped [groups, 1, 1, segments, longest segment], to add to the scores.
        self.padding = padding_bias(segments.lengths, size(segments.grid, 2)).unsqueeze([1, 2])

    def attend(self, query: Tensor, bias: Tensor | None, rate: float) -> Tensor:
        scores = self.scores(query)
        if bias is not None:
            scores = scores + bias.unsqueeze(-1)
        weights = dropout(F.softmax(scores.flatten(3, 4)), rate)
        return join_heads(weights @ self.value, self.width)

    def attend_by_segment(self, query: Tensor, weights: Tensor, rate: float) -> Tensor:
        return self.weighted_sum(F.softmax(self.scores(query)) * weights.unsqueeze(-1), rate)

    def select(self, groups: Tensor) -> None:
        self.key, self.value, self.padding = (
            paddle.gather(tensor, groups) for tensor in (self.key, self.value, self.padding)
        )

    def scores(self, query: Tensor) -> Tensor:
        """[groups, heads, queries, segments, longest segment]. The fused form never stores them."""
        scores = head_scores(query, self.key, self.heads)
        return scores.reshape([0, 0, 0, size(self.padding, 3), -1]) + self.padding

    def weighted_sum(self, weights: Tensor, rate: float) -> Tensor:
        """Of the values, for `weights` shaped like the scores."""
        return join_heads(dropout(weights.flatten(3, 4), rate) @ self.value, self.width)


class KeyValueCache:
    def __init__(self, steps: int) -> None:
        """This form grows as it goes."""
        # layer -> [hypotheses, heads, steps, head width], for keys and for values
        self._past: dict[int, list[Tensor]] = {}

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        width = query.shape[-1]
        past = [new.reshape([-1, heads, 1, width // heads]) for new in (key, value)]
        if layer in self._past:
            past = [paddle.concat(pair, 2) for pair in zip(self._past[layer], past, strict=True)]
        self._past[layer] = past
        weights = F.softmax(head_scores(query.reshape([-1, 1, width]), past[0], heads))
        return (weights @ past[1]).reshape([-1, size(query, 1), width])

    def reorder(self, parents: Tensor) -> None:
        for layer, past in self._past.items():
            self._past[layer] = [paddle.gather(tensor, parents) for tensor in past]


def label_log_probs(
    states: Tensor, table: Tensor, bias: Tensor, labels: Tensor
) -> tuple[Tensor, Tensor]:
    logits = (paddle.matmul(states, table, transpose_y=True) + bias).astype("float32")
    normalizer = _log_sum_exp(logits, logits.detach().max(-1, keepdim=True)).squeeze(-1)
    at_label = paddle.index_sample(logits, labels.unsqueeze(-1)).squeeze(-1)
    return at_label - normalizer, logits.mean(-1) - normalizer


def log_mixture(generate: Tensor, probs: Tensor, copied: Tensor) -> Tensor:
    return paddle.log(generate * probs + copied + 1e-30)


def with_copies(logits: Tensor, generate: Tensor, copy: Tensor, ids: Tensor) -> Tensor:
    ids = ids.expand([-1, copy.shape[1], -1])
    copied = paddle.put_along_axis(paddle.zeros_like(logits), ids, copy, -1, reduce="add")
    return log_mixture(generate, F.softmax(logits), copied)


def top_log_probs(logits: Tensor, count: int, banned: int | None) -> tuple[Tensor, Tensor]:
    if banned is not None:
        logits[..., banned] = MASKED
    top, ids = paddle.topk(logits, count)
    return top - _log_sum_exp(logits, top[..., :1]), ids


def _log_sum_exp(logits: Tensor, highest: Tensor) -> Tensor:
    # Paddle's own adds 32,000 terms one by one in float32, which is off by up to 3e-4.
    total = (logits - highest).exp().sum(-1, dtype="float64", keepdim=True)
    return highest + total.log().astype("float32")
