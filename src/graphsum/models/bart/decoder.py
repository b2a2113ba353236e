"""BART's decoder, whose attention to the source the graph guides."""

from dataclasses import replace
from typing import NamedTuple

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.models.bart.encoder import GRAPH_HEAD_WIDTH, closed_gate, graph_shape
from graphsum.models.embeddings import LearnedPlaces
from graphsum.models.graphsum.decoder import GraphGuide
from graphsum.models.layers import CausalSelfAttention, FeedForward, Linear
from graphsum.models.pretrained.tuning import run_layer
from graphsum.models.shape import Shape
from graphsum.models.source_attention import SourceAttention, SourceMemory
from graphsum.models.transformer import Encoded
from graphsum.settings.model import ModelSettings

TINY = 1e-9  # keeps log β finite at the padding


class Memory(NamedTuple):
    tokens: SourceMemory
    paragraphs: kernels.ParagraphMemory | None  # none behind closed gates

    def keep(self, clusters: Tensor) -> None:
        for part in filter(None, self):
            part.keep(clusters)  # type: ignore[attr-defined]


class GlobalAttention(nn.Layer):
    """Equations 4 and 5, beside BART's attention to the tokens."""

    def __init__(self, settings: ModelSettings, width: int) -> None:
        super().__init__()
        own = graph_shape(settings)
        self.query = Linear(width, own.width)
        self.key = Linear(own.width, own.width)
        self.value = Linear(own.width, own.width)
        self.output = Linear(own.width, width)
        self.guide = GraphGuide(settings, GRAPH_HEAD_WIDTH) if settings.graph_decoder else None
        self.local_gate = closed_gate(self, own.heads, 1, 1)
        self.global_gate = closed_gate(self, width)
        self.heads = own.heads

    def remember(self, paragraphs: Tensor, source: SourceBatch[Tensor]) -> kernels.ParagraphMemory:
        keyed = self.key(paragraphs), self.value(paragraphs)
        return kernels.ParagraphMemory(*keyed, self.heads, source)

    def forward(self, states: Tensor, memory: kernels.ParagraphMemory) -> tuple[Tensor, Tensor]:
        """A shift for the tokens' scores, and the global context.

        At a gate of 1, the shift multiplies each token's weight by β, as equation 6 does.
        """
        context, beta = memory.attend(self.query(states), self.guide() if self.guide else None, 0.0)
        return self.local_gate * paddle.log(beta + TINY), self.global_gate * self.output(context)


class DecoderLayer(nn.Layer):
    def __init__(self, settings: ModelSettings, shape: Shape) -> None:
        super().__init__()
        self.attention = CausalSelfAttention(shape)
        self.source_attention = SourceAttention(shape)
        self.graph = GlobalAttention(settings, shape.width)
        self.feed_forward = FeedForward(shape)

    def forward(
        self, states: Tensor, memory: Memory, cache: kernels.KeyValueCache | None
    ) -> tuple[Tensor, Tensor | None]:
        states = self.attention(states, cache)
        guidance = self.graph(states, memory.paragraphs) if memory.paragraphs else ()
        states, evidence = self.source_attention(states, memory.tokens, *guidance)
        return self.feed_forward(states), evidence


class Decoder(nn.Layer):
    def __init__(self, settings: ModelSettings, marks: tuple[int, int]) -> None:
        super().__init__()
        config, shape = settings.pretrained(), Shape.pretrained(settings)
        shape = replace(shape, inner=config.decoder_ffn_dim or shape.inner)
        self.places = LearnedPlaces(shape, config)
        self.layers = nn.LayerList(
            DecoderLayer(settings, shape) for _ in range(config.decoder_layers)
        )
        self.settings, self.marks = settings, marks

    def remember(self, encoded: Encoded, source: SourceBatch[Tensor]) -> list[Memory]:
        closed, last = self.settings.close_gates, self.layers[-1]
        return [
            Memory(
                layer.source_attention.remember(encoded.tokens, source, layer is last, self.marks),
                None if closed else layer.graph.remember(encoded.paragraphs, source),
            )
            for layer in self.layers
        ]

    def forward(
        self,
        words: Tensor,
        steps: Tensor,
        memories: list[Memory],
        cache: kernels.KeyValueCache | None = None,
    ) -> tuple[Tensor, Tensor | None]:
        states = self.places(words, steps)
        for layer, memory in zip(self.layers, memories, strict=True):
            states, evidence = run_layer(layer, self.settings.recompute, states, memory, cache)
        return states, evidence
