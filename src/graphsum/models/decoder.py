"""The one Transformer decoder. Systems differ in how its layers attend to the source."""

from collections.abc import Callable, Iterable
from typing import Any

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.half import cast_once
from graphsum.models.config import TransformerConfig
from graphsum.models.contract import Encoded
from graphsum.models.embeddings import LearnedPositions
from graphsum.models.layers import Block, CausalSelfAttention, FeedForward, LayerNorm
from graphsum.models.pretrained.tuning import run_layer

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
        if self.places is None:
            states = self.drop(words + paddle.gather(self.positions, steps))
        else:
            states = self.places(words, steps)
        for layer, memory in zip(self.layers, memories, strict=True):
            states, evidence = run_layer(layer, self.recompute, states, memory, cache)
        return self.norm(states), evidence
