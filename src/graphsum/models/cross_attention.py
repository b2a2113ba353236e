"""A decoder's ordinary attention to all the source tokens, and the evidence that it gives."""

from collections.abc import Sequence

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import MASKED, head_scores, padding_bias, size, split_heads, unpack
from graphsum.models.config import TransformerConfig
from graphsum.models.contract import Encoded
from graphsum.models.layers import Attention


class Evidence:
    """The share of one attention that falls on each paragraph.

    The `marks` around a window draw much attention and are no evidence, so they are left out.
    """

    def __init__(
        self, key: Tensor, heads: int, source: SourceBatch[Tensor], marks: Sequence[int]
    ) -> None:
        self.heads, grid = heads, source.cluster_grid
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
        weights = F.softmax(head_scores(query, self.key, self.heads) + self.bias)
        return weights.mean(1, keepdim=True) @ self.owners

    def select(self, clusters: Tensor) -> None:
        self.key, self.bias, self.owners = (
            paddle.gather(tensor, clusters) for tensor in (self.key, self.bias, self.owners)
        )


class CrossMemory:
    def __init__(self, tokens: kernels.SegmentedMemory, evidence: Evidence | None) -> None:
        self.tokens, self.evidence = tokens, evidence

    def select(self, clusters: Tensor) -> None:
        self.tokens.select(clusters)
        if self.evidence:
            self.evidence.select(clusters)


class CrossAttention(Attention):
    def __init__(self, config: TransformerConfig, marks: Sequence[int] = ()) -> None:
        super().__init__(config)
        self.marks = marks

    def build_memory(
        self, encoded: Encoded, source: SourceBatch[Tensor], with_evidence: bool
    ) -> CrossMemory:
        key = self.key(encoded.tokens)
        memory = kernels.SegmentedMemory(key, self.value(encoded.tokens), self.heads, source)
        evidence = Evidence(key, self.heads, source, self.marks) if with_evidence else None
        return CrossMemory(memory, evidence)

    def forward(
        self,
        states: Tensor,
        memory: CrossMemory,
        bias: Tensor | None = None,
        extra: Tensor | None = None,
    ) -> tuple[Tensor, Tensor | None]:
        """`bias` moves the scores of each paragraph's tokens, and `extra` adds to the result."""
        query = self.query(self.pre_norm(states))
        change = self.output(memory.tokens.attend(query, bias, self.attention_rate()))
        states = self.add_residual(states, change if extra is None else change + extra)
        return states, memory.evidence(query) if memory.evidence else None
