"""The kernels as C++ operators for the CPU. `portable.py` shows what each one computes."""

from enum import IntEnum
from functools import cache
from typing import Literal

import numpy as np
import paddle
from numpy.typing import NDArray
from paddle import Tensor

from graphsum.kernels import portable
from graphsum.kernels.fused.replay import Replayed, run
from graphsum.kernels.fused.replay import unrecorded as unrecorded
from graphsum.kernels.layout import Segments, size
from graphsum.kernels.precision import is_compact

replayed = Replayed


class _Kind(IntEnum):
    PLAIN, CAUSAL, BIASED, WEIGHTED, SHIFTED = range(5)


def linear(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return run("graphsum_linear", states, weight, bias)[0]


def pack_weight(weight: Tensor, transposed: bool = False, int8: bool = False) -> Tensor:
    return run("graphsum_pack", weight, transposed, int8)[0]


def dropout(states: Tensor, rate: float) -> Tensor:
    return run("graphsum_drop", states, _seed(rate), rate)[0] if rate else states


def linear_relu(states: Tensor, weight: Tensor, bias: Tensor, rate: float) -> Tensor:
    if _decoding() and not rate:
        return run("graphsum_linear_relu", states, weight, bias)[0]
    return run("graphsum_relu_drop", linear(states, weight, bias), _seed(rate), rate)[0]


def linear_gelu(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    if _decoding():
        return run("graphsum_linear_gelu", states, weight, bias)[0]
    return paddle.nn.functional.gelu(linear(states, weight, bias))


def layer_norm(states: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    return run("graphsum_norm", states, weight, bias, epsilon)[0]


def attention(
    query: Tensor, key: Tensor, value: Tensor, heads: int, bias: Tensor | None, rate: float
) -> Tensor:
    batch, queries, keys = size(query, 0), size(query, 1), size(key, 1)
    key_counts = paddle.full([batch], keys, "int64")
    counts = paddle.full([batch], queries, "int64"), key_counts, _starts(key_counts)
    if bias is None:
        return _attend(query, key, value, counts, heads, rate, _Kind.CAUSAL)
    return _attend(query, key, value, counts, heads, rate, _Kind.BIASED, bias)


def segment_attention(
    query: Tensor, key: Tensor, value: Tensor, heads: int, segments: Segments, rate: float
) -> Tensor:
    lengths = segments.lengths.flatten()
    return _attend(
        query, key, value, (lengths, lengths, _starts(lengths)), heads, rate, _Kind.PLAIN
    )


def split_heads(states: Tensor, heads: int) -> Tensor:
    if _decoding():
        return run("graphsum_split_heads", states, heads)[0]
    return portable.split_heads(states, heads)


def relative_scores(
    query: Tensor, key: Tensor, tables: tuple[Tensor, Tensor], heads: int
) -> Tensor:
    return run("graphsum_relative_scores", query, key, *tables, heads)[0]


def interpolate_rows(matrix: Tensor, positions: Tensor) -> Tensor:
    if _decoding():
        return run("graphsum_interpolate_rows", matrix, positions)[0]
    return portable.interpolate_rows(matrix, positions)


def additive_scores(query: Tensor, key: Tensor, energy: Tensor) -> Tensor:
    return run("graphsum_additive", query, key, energy)[0]


def lstm(
    inputs: Tensor, input_weight: Tensor, bias: Tensor, weight: Tensor, hidden: Tensor, cell: Tensor
) -> tuple[Tensor, Tensor]:
    gates, width = linear(inputs, input_weight, bias), weight.shape[0]
    records = run("graphsum_lstm", gates, weight, hidden, cell)[0]
    return paddle.assign(records[..., :width]), paddle.assign(records[:, -1, width : 2 * width])


class SegmentedMemory:
    def __init__(self, key: Tensor, value: Tensor, heads: int, segments: Segments) -> None:
        self.heads, self.lengths = heads, segments.lengths
        self.starts = _starts(segments.lengths.sum(1))
        self.arranged = _decoding()
        if self.arranged:
            key, value = run("graphsum_arrange_segments", key, value, heads, is_compact())
        self.key, self.value = key, value

    def attend_by_segment(self, query: Tensor, weights: Tensor, rate: float) -> Tensor:
        return self._attend(query, _Kind.WEIGHTED, weights, rate)

    def attend(self, query: Tensor, bias: Tensor | None, rate: float) -> Tensor:
        if bias is None and not self.arranged:
            bias = paddle.zeros([size(query, 0), self.heads, size(query, 1), size(self.lengths, 1)])
        return self._attend(query, _Kind.SHIFTED, bias, rate)

    def select(self, groups: Tensor) -> None:
        self.lengths = paddle.gather(self.lengths, groups)
        self.starts = paddle.gather(self.starts, groups)

    def _attend(self, query: Tensor, kind: _Kind, extra: Tensor | None, rate: float) -> Tensor:
        inputs, shifted = (query, self.key, self.value), kind is _Kind.SHIFTED
        if self.arranged:
            assert not rate, "dropout without gradients"
            layout = self.lengths, self.starts
            return run("graphsum_attend_segments", *inputs, extra, *layout, shifted)[0]
        counts = paddle.full_like(self.starts, size(query, 1)), self.lengths, self.starts
        return _attend(*inputs, counts, self.heads, rate, kind, extra)


class PaddedMemory(portable.PaddedMemory):
    _key_columns: Tensor | None = None

    def attend(self, query: Tensor, bias: Tensor | None, rate: float) -> tuple[Tensor, Tensor]:
        if rate or not _decoding():
            return super().attend(query, bias, rate)
        if self._key_columns is None:
            self._key_columns = run("graphsum_transpose_keys", self.key)[0]
        context, weights = run(
            "graphsum_attend_padded", query, self._key_columns, self.value, self.padding, bias
        )
        return context, weights

    def select(self, groups: Tensor) -> None:
        super().select(groups)
        self._key_columns = None


class KeyValueCache:
    def __init__(self, steps: int) -> None:
        self._steps, self._type = steps, paddle.bfloat16 if is_compact() else paddle.float32
        self._past: dict[int, Tensor] = {}  # layer -> [rows, key and value], filled from the top
        self._rows = 0
        self._ancestry = np.zeros((0, 0), np.int64)  # [hypotheses, steps], rows of the past
        self._as_tensor = paddle.zeros([1], "int64")  # always the same one, for a replay to find

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        groups, beams, width = query.shape
        if not self._past:
            self._add_step(np.zeros((groups * beams, 0), np.int64))
        if layer not in self._past:
            self._past[layer] = paddle.empty([self._steps * groups * beams, 2 * width], self._type)
        past = self._past[layer]
        return run("graphsum_attend_past", query, key, value, past, self._as_tensor, heads)[0]

    def reorder(self, parents: Tensor) -> None:
        self._add_step(self._ancestry[parents.numpy()])

    def _add_step(self, ancestry: NDArray[np.int64]) -> None:
        """The operator refuses rows past the end."""
        first, self._rows = self._rows, self._rows + len(ancestry)
        self._ancestry = np.hstack([ancestry, np.arange(first, self._rows)[:, None]])
        self._as_tensor.get_tensor().set(self._ancestry, paddle.CPUPlace())


def label_log_probs(
    states: Tensor, table: Tensor, bias: Tensor, labels: Tensor
) -> tuple[Tensor, Tensor]:
    inputs = states, table, bias, labels, not table.stop_gradient
    at_label, mean, _ = run("graphsum_log_probs", *inputs)[0].split(3, -1)
    return at_label.squeeze(-1), mean.squeeze(-1)


def with_copies(logits: Tensor, generate: Tensor, copy: Tensor, ids: Tensor) -> Tensor:
    inputs = (part.contiguous() for part in (logits, generate, copy, ids))
    return run("graphsum_mix_copies", *inputs)[0]


def top_log_probs(logits: Tensor, count: int, banned: int | None) -> tuple[Tensor, Tensor]:
    log_probs, ids = run("graphsum_top", logits, count, banned is not None, banned or 0)
    return log_probs, ids


def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    counts: tuple[Tensor, Tensor, Tensor],  # of queries, of keys, and each group's first key
    heads: int,
    rate: float,
    kind: _Kind,
    extra: Tensor | None = None,
) -> Tensor:
    extra = _placeholder("float32") if extra is None else extra
    inputs = query, key, value, extra, *counts, _seed(rate)
    return run("graphsum_attend", *inputs, heads, int(kind), rate, not extra.stop_gradient)[0]


def _starts(lengths: Tensor) -> Tensor:
    return lengths.cumsum(0) - lengths


def _seed(rate: float) -> Tensor:
    return paddle.randint(0, 2**31 - 1, [1]) if rate else _placeholder("int64")


def _decoding() -> bool:
    return paddle.in_dynamic_mode() and not paddle.is_grad_enabled()


def _placeholder(dtype: Literal["float32", "int64"]) -> Tensor:
    """For an input that the operator will not read."""
    return _kept_zero(dtype) if _decoding() else paddle.zeros([1], dtype)


@cache
def _kept_zero(dtype: Literal["float32", "int64"]) -> Tensor:
    return paddle.zeros([1], dtype)
