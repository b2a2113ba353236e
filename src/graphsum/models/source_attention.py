"""A decoder's ordinary attention to all the source tokens, and the evidence that it gives."""

from collections.abc import Sequence

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import MASKED, padding_bias, size, split_heads, unpack
from graphsum.models.layers import Attention


class Evidence:
    """The share of one attention that falls on each paragraph.

    The `marks` around a window draw much attention and are no evidence, so they are left out.
    """

    def __init__(
        self, key: Tensor, heads: int, source: SourceBatch[Tensor], marks: Sequence[int]
    ) -> None:
        grid = source.cluster_grid
        self.key = split_heads(unpack(key, grid), heads)
        ids = unpack(source.tokens.unsqueeze(-1), grid).squeeze(-1)
        bias = padding_bias(source.lengths.sum(1), size(grid, 1))
        for mark in marks:
            bias = bias + (ids == mark).astype("float32") * (MASKED / 2)
        self.bias = bias.unsqueeze([1, 2])
        # Shaped [clusters, 1, tokens, paragraphs].
        self.owners = unpack(F.one_hot(source.paragraphs, source.lengths.shape[1]), grid)[:, None]

    def __call__(self, query: Tensor) -> Tensor:
        """[clusters, queries, width] -> [clusters, 1, queries, paragraphs]"""
        _, heads, _, head_width = self.key.shape
        query = split_heads(query * head_width**-0.5, heads)
        weights = F.softmax(paddle.matmul(query, self.key, transpose_y=True) + self.bias)
        return weights.mean(1, keepdim=True) @ self.owners

    def keep(self, clusters: Tensor) -> None:
        self.key, self.bias, self.owners = (
            paddle.gather(tensor, clusters) for tensor in (self.key, self.bias, self.owners)
        )


class SourceMemory:
    def __init__(self, tokens: kernels.SegmentedMemory, evidence: Evidence | None) -> None:
        self.tokens, self.evidence = tokens, evidence

    def keep(self, clusters: Tensor) -> None:
        self.tokens.keep(clusters)
        if self.evidence:
            self.evidence.keep(clusters)


class SourceAttention(Attention):
    def remember(
        self,
        tokens: Tensor,
        source: SourceBatch[Tensor],
        testifies: bool,
        marks: Sequence[int] = (),
    ) -> SourceMemory:
        """One layer of a decoder `testifies`: in decoding, its attention is the evidence."""
        key = self.key(tokens)
        memory = kernels.SegmentedMemory(key, self.value(tokens), self.heads, source)
        wanted = testifies and paddle.in_dynamic_mode() and not paddle.is_grad_enabled()
        return SourceMemory(memory, Evidence(key, self.heads, source, marks) if wanted else None)

    def forward(
        self,
        states: Tensor,
        memory: SourceMemory,
        shift: Tensor | None = None,
        more: Tensor | None = None,
    ) -> tuple[Tensor, Tensor | None]:
        """`shift` moves the scores of each paragraph's tokens, and `more` adds to the result."""
        query = self.query(self.enter(states))
        change = self.output(memory.tokens.attend_shifted(query, shift, self.attention_rate()))
        states = self.leave(states, change if more is None else change + more)
        return states, memory.evidence(query) if memory.evidence else None
