"""Moving between the layouts that attention needs: packed, padded, and split into heads."""

from typing import Protocol

import paddle
from paddle import Tensor

# Finite, so that a row of nothing but padding gives no NaN, and small enough for float16.
MASKED = -30_000.0


class Segments(Protocol):
    """Where packed rows lie: end to end, segment after segment and group after group."""

    @property
    def lengths(self) -> Tensor:
        """[groups, segments]; 0 as padding"""

    @property
    def grid(self) -> Tensor:
        """[groups, segments, longest segment], indices of rows; 0 as padding"""

    @property
    def slots(self) -> Tensor:
        """[rows], where each lies in the flattened grid"""


def size(tensor: Tensor, axis: int) -> int | Tensor:
    """The length of an axis. In a static graph it may be known only when the graph runs."""
    known: int = tensor.shape[axis]
    return known if known >= 0 else paddle.shape(tensor)[axis]


def split_heads(states: Tensor, heads: int) -> Tensor:
    """[batch, length, width] -> [batch, heads, length, head width]"""
    split = states.reshape([0, 0, heads, states.shape[-1] // heads]).transpose([0, 2, 1, 3])
    # Outside a static graph that is only a view, which every later use would copy again.
    return split.contiguous() if paddle.in_dynamic_mode() else split


def join_heads(states: Tensor, width: int) -> Tensor:
    """[batch, heads, length, head width] -> [batch, length, width]"""
    return states.transpose([0, 2, 1, 3]).reshape([0, 0, width])


def head_scores(query: Tensor, split_key: Tensor, heads: int) -> Tensor:
    """Scaled products of [batch, queries, width] with keys that are split into heads."""
    scaled = query * (query.shape[-1] // heads) ** -0.5
    return paddle.matmul(split_heads(scaled, heads), split_key, transpose_y=True)


def unpack(packed: Tensor, grid: Tensor) -> Tensor:
    """[rows, width] -> [*grid's shape, width]"""
    shape = [size(grid, axis) for axis in range(grid.ndim)]
    return paddle.gather(packed, grid.flatten()).reshape([*shape, packed.shape[-1]])


def padding_bias(lengths: Tensor, longest: int | Tensor) -> Tensor:
    """[…] -> […, longest]: 0 before each length, and MASKED from there on."""
    return (paddle.arange(longest) >= lengths.unsqueeze(-1)).astype("float32") * MASKED
