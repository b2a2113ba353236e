"""The few general operations in which models spend their time. They know tensors, and no paper.

Each function here hands over to its namesake in the form that is in use: `portable.py`, in plain
Paddle for any device, or `fused/`, in C++ for the CPU. `fuse_if_possible` chooses between them.
"""

import os
from collections.abc import Callable
from typing import Protocol

import paddle
from paddle import Tensor

from graphsum.kernels import fused, portable
from graphsum.kernels.fused.build import BuildError, load_operators
from graphsum.kernels.layout import Segments
from graphsum.kernels.portable import PaddedMemory
from graphsum.kernels.precision import PADDLE_3
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.paddle_state import heap_tuning_allowed


class _InUse:
    # Not a global, because `to_static` keeps a copy of a function's globals.
    form = portable


def fuse_if_possible(threads: int) -> bool:
    """Use the fused form on the CPU, unless GRAPHSUM_KERNELS or a failed build rules it out.

    Returns whether it is in use.
    """
    wanted = os.environ.get("GRAPHSUM_KERNELS") or "fused"
    if wanted not in ("fused", "portable"):
        raise UserError(f"GRAPHSUM_KERNELS is {wanted!r}; set it to fused or portable")
    can_fuse = wanted == "fused" and paddle.get_device() == "cpu" and _start_operators(threads)
    _InUse.form = fused if can_fuse else portable
    return can_fuse


def _start_operators(threads: int) -> bool:
    try:
        operators = load_operators()
    except BuildError as error:
        log.warning(f"going on without the fused CPU kernels, which is slower: {error}")
        return False
    operators.graphsum_configure(threads)
    if heap_tuning_allowed():
        operators.graphsum_keep_heap()
    # Operators bring their own threads, so run a static graph's in turn, on this one.
    paddle.set_flags({"FLAGS_enable_pir_in_executor_trace_run": True})
    return True


def is_fused() -> bool:
    return _InUse.form is fused


def traceable() -> bool:
    """Whether decoding can be traced into a static graph. The fused cache works on the host."""
    return PADDLE_3 and not is_fused()


def replayed(
    function: Callable[[Tensor], tuple[Tensor, ...]],
) -> Callable[[Tensor], tuple[Tensor, ...]]:
    """The same function, for decoding. The fused form runs its Python once, and replays the rest.

    That needs a function which only calls kernels and does arithmetic: +, *, and a tensor's methods
    `square`, `tanh`, `sigmoid` and `log`. Any other runs as it is, every time.
    """
    return _InUse.form.replayed(function)


def unrecorded(function: Callable[[Tensor], Tensor], states: Tensor) -> Tensor:
    """`function(states)`, which a replay leaves to Python."""
    return _InUse.form.unrecorded(function, states)


def linear(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return _InUse.form.linear(states, weight, bias)


def pack_weight(weight: Tensor, transposed: bool = False, int8: bool = False) -> Tensor:
    """`weight`, or its transpose, in the layout that `linear` reads fastest. It cannot train.

    `int8` rounds each column to bytes. The fused `linear` then rounds each row of states too.
    """
    return _InUse.form.pack_weight(weight, transposed, int8)


def dropout(states: Tensor, rate: float) -> Tensor:
    return _InUse.form.dropout(states, rate)


def linear_relu(states: Tensor, weight: Tensor, bias: Tensor, rate: float) -> Tensor:
    """With dropout after the activation."""
    return _InUse.form.linear_relu(states, weight, bias, rate)


def linear_gelu(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return _InUse.form.linear_gelu(states, weight, bias)


def layer_norm(states: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    return _InUse.form.layer_norm(states, weight, bias, epsilon)


def split_heads(states: Tensor, heads: int) -> Tensor:
    """[batch, length, width] -> [batch, heads, length, head width]"""
    return _InUse.form.split_heads(states, heads)


def attention(
    query: Tensor, key: Tensor, value: Tensor, heads: int, bias: Tensor | None, rate: float
) -> Tensor:
    """Over [batch, length, width], with a `bias` of [batch, heads or 1, queries or 1, keys].

    Without a bias, the attention is causal.
    """
    return _InUse.form.attention(query, key, value, heads, bias, rate)


def segment_attention(
    query: Tensor, key: Tensor, value: Tensor, heads: int, segments: Segments, rate: float
) -> Tensor:
    """Over packed [rows, width]: each row attends to the segment that it is in."""
    return _InUse.form.segment_attention(query, key, value, heads, segments, rate)


def relative_scores(
    query: Tensor, key: Tensor, tables: tuple[Tensor, Tensor], heads: int
) -> Tensor:
    """[batch, heads, length, length]: how each query and each key score the distance between them.

    At (a, b), query[a] · tables[0][b - a + length - 1] + key[b] · tables[1][a - b + length - 1].
    The tables are [2 * length, width]. It has no gradient.
    """
    return _InUse.form.relative_scores(query, key, tables, heads)


def interpolate_rows(matrix: Tensor, positions: Tensor) -> Tensor:
    """The rows of [batch, rows, columns] at real positions, linear between neighbouring rows.

    [batch, heads, queries, 1] -> [batch, heads, queries, columns]. Rows outside it are zero.
    """
    return _InUse.form.interpolate_rows(matrix, positions)


def additive_scores(query: Tensor, key: Tensor, energy: Tensor) -> Tensor:
    """energy · tanh(query + key): [batch, queries, width] and [batch, keys, width] -> scores"""
    return _InUse.form.additive_scores(query, key, energy)


def lstm(
    inputs: Tensor, input_weight: Tensor, bias: Tensor, weight: Tensor, hidden: Tensor, cell: Tensor
) -> tuple[Tensor, Tensor]:
    """Every step's hidden state, and the last cell, for [rows, steps, inputs].

    The gates are in the order input, forget, new, output. The forget gate starts open.
    """
    return _InUse.form.lstm(inputs, input_weight, bias, weight, hidden, cell)


def label_log_probs(
    states: Tensor, table: Tensor, bias: Tensor, labels: Tensor
) -> tuple[Tensor, Tensor]:
    """log p(label) and the mean of log p(v), for [rows, width] states and an [ids, width] table."""
    return _InUse.form.label_log_probs(states, table, bias, labels)


def with_copies(logits: Tensor, generate: Tensor, copy: Tensor, ids: Tensor) -> Tensor:
    """`log_mixture` of softmax(logits) and the weights `copy`, each at its source token's id.

    For decoding: `copy` is [groups, beams, tokens], and `ids` [groups, 1, tokens].
    """
    return _InUse.form.with_copies(logits, generate, copy, ids)


def top_log_probs(logits: Tensor, count: int, banned: int | None) -> tuple[Tensor, Tensor]:
    """The largest log-probabilities of each row, and their ids. May overwrite `logits`."""
    return _InUse.form.top_log_probs(logits, count, banned)


def padded_memory(key: Tensor, value: Tensor, heads: int, padding: Tensor) -> PaddedMemory:
    """`padding` is a bias of [groups, 1, 1, keys]."""
    return _InUse.form.PaddedMemory(key, value, heads, padding)


class SegmentedMemory(Protocol):
    """Packed keys and values: one copy, whatever the number of queries.

    Queries are [groups, queries, width]. A bias or a weight is given for whole segments, as
    [groups, heads, queries, segments].
    """

    def attend(self, query: Tensor, bias: Tensor | None, rate: float) -> Tensor:
        """One softmax over all of a group's keys."""

    def attend_by_segment(self, query: Tensor, weights: Tensor, rate: float) -> Tensor:
        """The weighted sum of an attention to each segment alone."""

    def select(self, groups: Tensor) -> None: ...


def segmented_memory(key: Tensor, value: Tensor, heads: int, segments: Segments) -> SegmentedMemory:
    return _InUse.form.SegmentedMemory(key, value, heads, segments)


class KeyValueCache(Protocol):
    """The decoder's past keys and values, for each layer and each hypothesis."""

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        """Add one step, [groups, beams, width], and attend to all the steps so far."""

    def reorder(self, parents: Tensor) -> None:
        """Hypothesis i goes on from hypothesis `parents[i]`, counted over all groups."""


def key_value_cache(steps: int) -> KeyValueCache:
    """`steps` is the most that it must hold."""
    return _InUse.form.KeyValueCache(steps)
