"""BART's decoder layer, whose attention to the source the graph guides."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from paddle import Tensor, nn

from graphsum.data.batching import SourceBatch
from graphsum.models.bart.encoder import GRAPH_HEAD_WIDTH, closed_gate, graph_config
from graphsum.models.bart.settings import GraphSumBartSettings
from graphsum.models.contract import Encoded
from graphsum.models.decoder import CrossAttention, CrossMemory, DecoderLayer
from graphsum.models.graphsum import equations
from graphsum.models.graphsum.decoder import GraphGuide, GraphMemory
from graphsum.models.layers import Linear, TransformerConfig

TINY = 1e-9  # keeps log β finite at the padding


class GuidedMemory(NamedTuple):
    tokens: CrossMemory
    paragraphs: GraphMemory | None  # none behind closed gates

    def select(self, clusters: Tensor) -> None:
        self.tokens.select(clusters)
        if self.paragraphs:
            self.paragraphs.select(clusters)


class GatedGlobalAttention(nn.Layer):
    """GraphSum's attention to paragraphs, beside BART's attention to tokens."""

    no_decay = ("local_gate", "global_gate")

    def __init__(self, settings: GraphSumBartSettings, width: int) -> None:
        super().__init__()
        config = graph_config(settings)
        self.query = Linear(width, config.width)
        self.key = Linear(config.width, config.width)
        self.value = Linear(config.width, config.width)
        self.output = Linear(config.width, width)
        bias = equations.gaussian(settings.sigma)
        self.guide = (
            GraphGuide(settings, GRAPH_HEAD_WIDTH, bias) if settings.graph_decoder else None
        )
        self.local_gate = closed_gate(self, config.heads, 1, 1)
        self.global_gate = closed_gate(self, width)
        self.heads = config.heads

    def build_memory(self, paragraphs: Tensor, source: SourceBatch[Tensor]) -> GraphMemory:
        return GraphMemory(self.key(paragraphs), self.value(paragraphs), self.heads, source)

    def forward(self, states: Tensor, memory: GraphMemory) -> tuple[Tensor, Tensor]:
        """A bias for the scores of each paragraph's tokens, and the global context.

        At a gate of 1, the bias multiplies each token's weight by β before they are normalised.
        """
        context, beta = memory.attend(self.query(states), self.guide, 0.0)
        return (beta + TINY).log() * self.local_gate, self.output(context) * self.global_gate


class GuidedDecoderLayer(DecoderLayer):
    def __init__(
        self, settings: GraphSumBartSettings, config: TransformerConfig, marks: Sequence[int]
    ) -> None:
        super().__init__(config, partial(CrossAttention, config, marks))
        self.graph = GatedGlobalAttention(settings, config.width)
        self.closed = settings.close_gates

    def build_memory(
        self, encoded: Encoded, source: SourceBatch[Tensor], with_evidence: bool
    ) -> GuidedMemory:
        paragraphs = None if self.closed else self.graph.build_memory(encoded.paragraphs, source)
        return GuidedMemory(super().build_memory(encoded, source, with_evidence), paragraphs)

    def attend_source(self, states: Tensor, memory: GuidedMemory) -> tuple[Tensor, Tensor | None]:
        guidance = self.graph(states, memory.paragraphs) if memory.paragraphs else ()
        return self.source_attention(states, memory.tokens, *guidance)
