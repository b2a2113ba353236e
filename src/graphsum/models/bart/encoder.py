"""BART's encoder over windows of whole paragraphs, and graph layers that join the windows."""

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import size, unpack
from graphsum.models.bart.settings import GraphSumBartSettings
from graphsum.models.contract import Encoded
from graphsum.models.embeddings import LearnedPositions, WordEmbedding
from graphsum.models.graphsum import equations
from graphsum.models.graphsum.encoder import GraphEncoder
from graphsum.models.layers import (
    Attention,
    AttentionPooling,
    EncoderLayer,
    Linear,
    TransformerConfig,
    paragraph_of_each_token,
    run_layer,
)

GRAPH_HEAD_WIDTH = 16  # the graph's layers have BART's heads, but narrower


def graph_config(settings: GraphSumBartSettings) -> TransformerConfig:
    heads = settings.pretrained_config().heads
    return TransformerConfig.of_size(settings, GRAPH_HEAD_WIDTH * heads, heads)


def closed_gate(layer: nn.Layer, *shape: int) -> Tensor:
    return layer.create_parameter(list(shape), default_initializer=nn.initializer.Constant(0.0))


class WindowSelfAttention(Attention):
    """Equation 1 between tokens: two are as related as their paragraphs."""

    no_decay = ("graph_gate",)

    def __init__(self, config: TransformerConfig, biased: bool) -> None:
        super().__init__(config)
        self.graph_gate = closed_gate(self, config.heads, 1, 1) if biased else None

    def forward(self, states: Tensor, windows: SourceBatch[Tensor], bias: Tensor | None) -> Tensor:
        """`bias` is [windows, 1, tokens, paragraphs]."""
        query, key, value = self.project(states)
        gated = None if bias is None or self.graph_gate is None else self.graph_gate * bias
        context = kernels.segmented_memory(key, value, self.heads, windows).attend(
            unpack(query, windows.cluster_grid), gated, self.attention_rate()
        )
        context = paddle.gather(context.flatten(0, 1), windows.cluster_slots)
        return self.add_residual(states, self.output(context))


class WindowGraphEncoder(GraphEncoder):
    """Paragraphs from all windows attend to each other, and tell their tokens what they learned."""

    no_decay = ("gate",)

    def __init__(self, settings: GraphSumBartSettings) -> None:
        config, width = graph_config(settings), settings.pretrained_config().width
        super().__init__(settings, config, config.width, equations.gaussian(settings.sigma))
        self.narrow = Linear(width, config.width)
        self.pooling = AttentionPooling(config)
        self.widen = Linear(config.width, width)
        self.gate = closed_gate(self, width)

    def forward(self, tokens: Tensor, source: SourceBatch[Tensor]) -> Encoded:
        pooled = self.pooling(self.add_paragraph_positions(self.narrow(tokens), source), source)
        paragraphs = self.encode_paragraphs(pooled, source)
        context = paragraph_of_each_token(self.gate * self.widen(paragraphs), source)
        return Encoded(tokens + context, paragraphs)


class BartEncoder(nn.Layer):
    def __init__(self, settings: GraphSumBartSettings) -> None:
        super().__init__()
        pretrained, config = settings.pretrained_config(), TransformerConfig.pretrained(settings)
        self.places = LearnedPositions(config, pretrained)
        self.layers = nn.LayerList(
            EncoderLayer(WindowSelfAttention(config, settings.graph_encoder), config)
            for _ in range(pretrained.layers)
        )
        self.graph = WindowGraphEncoder(settings)
        self.settings = settings

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        windows, closed, bias = source.windows, self.settings.close_gates, None
        assert windows is not None
        if not closed:
            gaussian = equations.gaussian(self.settings.sigma)
            rows = equations.added(
                equations.graph_attention_bias(graph, gaussian) for graph in windows.graphs.values()
            ).squeeze(1)
            bias = _by_window(paragraph_of_each_token(rows, windows), windows)
        positions = windows.cluster_slots % size(windows.cluster_grid, 1)
        tokens = self.places(words(source.tokens), positions)
        for layer in self.layers:
            tokens = run_layer(layer, self.settings.recompute, tokens, windows, bias)
        return Encoded(tokens) if closed else self.graph(tokens, source)


def _by_window(rows: Tensor, windows: SourceBatch[Tensor]) -> Tensor:
    grid = windows.cluster_grid
    return paddle.gather(rows, grid.flatten()).reshape([size(grid, 0), 1, size(grid, 1), -1])
