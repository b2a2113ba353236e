"""The one Transformer decoder. Systems differ in how its layers attend to the source."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import MASKED, head_scores, padding_bias, size, split_heads, unpack
from graphsum.kernels.precision import cast_once
from graphsum.models.contract import Encoded
from graphsum.models.embeddings import LearnedPositions
from graphsum.models.layers import (
    Attention,
    Block,
    CausalSelfAttention,
    FeedForward,
    LayerNorm,
    TransformerConfig,
    run_layer,
)

# The source as one layer reads it, shared by every step and beam. It can `select(clusters)`.
LayerMemory = Any


class DecoderLayer(nn.Layer):
    def __init__(self, config: TransformerConfig, source_attention: Callable[[], nn.Layer]) -> None:
        """`source_attention` makes a layer with the methods of `CrossAttention`."""
        super().__init__()
        self.attention = CausalSelfAttention(config)
        self.source_attention = source_attention()
        self.feed_forward = FeedForward(config)

    def build_memory(
        self, encoded: Encoded, source: SourceBatch[Tensor], with_evidence: bool
    ) -> LayerMemory:
        return self.source_attention.build_memory(encoded, source, with_evidence)

    def attend_source(self, states: Tensor, memory: LayerMemory) -> tuple[Tensor, Tensor | None]:
        return self.source_attention(states, memory)

    def forward(
        self, states: Tensor, memory: LayerMemory, cache: kernels.KeyValueCache | None
    ) -> tuple[Tensor, Tensor | None]:
        states, evidence = self.attend_source(self.attention(states, cache), memory)
        return self.feed_forward(states), evidence


class TransformerDecoder(Block):
    def __init__(
        self,
        config: TransformerConfig,
        positions: Tensor | LearnedPositions,
        layers: Iterable[DecoderLayer],
        *,
        stores_positions: bool = False,
        recompute: bool = False,
    ) -> None:
        """`positions` is a layer or a fixed table, which the release's checkpoints store."""
        super().__init__(config)
        self.places = positions if isinstance(positions, LearnedPositions) else None
        if not isinstance(positions, LearnedPositions):
            self.register_buffer("positions", positions, stores_positions)
        self.layers = nn.LayerList(layers)
        self.norm = nn.Identity() if config.post_norm else LayerNorm(config.width)
        self.recompute = recompute

    def build_memory(
        self, encoded: Encoded, source: SourceBatch[Tensor], with_evidence: bool = False
    ) -> list[LayerMemory]:
        """The evidence is the last layer's attention to each paragraph."""
        tokens, paragraphs = encoded
        encoded = Encoded(cast_once(tokens), None if paragraphs is None else cast_once(paragraphs))
        return [
            layer.build_memory(encoded, source, with_evidence and layer is self.layers[-1])
            for layer in self.layers
        ]

    def forward(
        self,
        words: Tensor,
        steps: Tensor,
        memories: list[LayerMemory],
        cache: kernels.KeyValueCache | None = None,
    ) -> tuple[Tensor, Tensor | None]:
        """The states, and the evidence as [clusters, heads or 1, queries, paragraphs].

        `words` is [clusters, target length, width] or, with a cache, [clusters, beams, width].
        """
        return self.through_layers(self.placed(words, steps), memories, cache)

    def placed(self, words: Tensor, steps: Tensor) -> Tensor:
        if self.places is None:
            return self.drop(words + paddle.gather(self.positions, steps))
        return self.places(words, steps)

    def through_layers(
        self, states: Tensor, memories: list[LayerMemory], cache: kernels.KeyValueCache | None
    ) -> tuple[Tensor, Any]:
        for layer, memory in zip(self.layers, memories, strict=True):
            states, evidence = run_layer(layer, self.recompute, states, memory, cache)
        return self.norm(states), evidence


class ParagraphWeights:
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
    def __init__(self, tokens: kernels.SegmentedMemory, evidence: ParagraphWeights | None) -> None:
        self.tokens, self.evidence = tokens, evidence

    def select(self, clusters: Tensor) -> None:
        self.tokens.select(clusters)
        if self.evidence:
            self.evidence.select(clusters)


class CrossAttention(Attention):
    """The ordinary attention to all the source tokens."""

    def __init__(self, config: TransformerConfig, marks: Sequence[int] = ()) -> None:
        super().__init__(config)
        self.marks = marks

    def build_memory(
        self, encoded: Encoded, source: SourceBatch[Tensor], with_evidence: bool
    ) -> CrossMemory:
        key = self.key(encoded.tokens)
        memory = kernels.segmented_memory(key, self.value(encoded.tokens), self.heads, source)
        evidence = ParagraphWeights(key, self.heads, source, self.marks) if with_evidence else None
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
        return states, kernels.unrecorded(memory.evidence, query) if memory.evidence else None
