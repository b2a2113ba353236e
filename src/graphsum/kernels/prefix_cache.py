"""Decoding with one softmax over a prefix that a group's beams share, and each beam's past."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from graphsum.kernels.layout import join_heads, split_heads


class PrefixCache:
    def __init__(self, key: Tensor, value: Tensor, bias: Tensor, heads: int) -> None:
        """The prefix: keys and values of [groups, length, width], and [groups, length]."""
        self.heads = heads
        self.shared: list[Tensor] = []
        if key.shape[1]:
            self.shared = [split_heads(key, heads), split_heads(value, heads), bias[:, None, None]]
        self.generated: list[Tensor] = []  # keys and values: [hypotheses, heads, steps, head width]

    def clear(self) -> None:
        self.shared, self.generated = [], []

    def add(self, key: Tensor, value: Tensor) -> None:
        new = [x.reshape([-1, self.heads, 1, x.shape[-1] // self.heads]) for x in (key, value)]
        self.generated = [
            paddle.concat(pair, 2) for pair in zip(self.generated, new, strict=False)
        ] or new

    def attend(self, query: Tensor) -> tuple[Tensor, Tensor]:
        """The context of [groups, beams, width], and the heads' mean weights on the prefix."""
        groups, beams, width = query.shape
        query = query * (width // self.heads) ** -0.5
        by_beam, by_head = [groups * beams, self.heads, 1, -1], [groups, beams, self.heads, -1]
        scores, length = [], 0
        if self.shared:
            key, _, bias = self.shared
            shared = paddle.matmul(split_heads(query, self.heads), key, transpose_y=True) + bias
            scores, length = [shared.transpose([0, 2, 1, 3])], key.shape[2]
        if self.generated:
            generated = paddle.matmul(query.reshape(by_beam), self.generated[0], transpose_y=True)
            scores.append(generated.reshape(by_head))
        weights, context = F.softmax(paddle.concat(scores, -1)), paddle.zeros_like(query)
        if self.shared:
            on_prefix = weights[..., :length].transpose([0, 2, 1, 3])
            context += join_heads(on_prefix @ self.shared[1], width)
        if self.generated:
            context += (weights[..., length:].reshape(by_beam) @ self.generated[1]).reshape(
                query.shape
            )
        return context, weights.mean(2)[..., :length]

    def reorder(self, parents: Tensor, groups: Tensor | None) -> None:
        self.generated = [paddle.gather(tensor, parents) for tensor in self.generated]
        if groups is not None:
            self.shared = [paddle.gather(tensor, groups) for tensor in self.shared]
