"""BART's encoder over windows of whole paragraphs, and graph layers that join the windows."""

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.graph_attention import gaussian_bias
from graphsum.kernels.layout import of_own_paragraph, size, unpack
from graphsum.models.embeddings import LearnedPlaces, WordEmbedding
from graphsum.models.graphsum.encoder import GraphEncoder, Pooling
from graphsum.models.layers import Attention, EncoderLayer, Linear
from graphsum.models.pretrained.tuning import run_layer
from graphsum.models.shape import Shape
from graphsum.models.transformer import Encoded
from graphsum.settings.model import ModelSettings

GRAPH_HEAD_WIDTH = 16  # the graph's layers have BART's heads, but narrower


def graph_shape(settings: ModelSettings) -> Shape:
    heads = settings.pretrained().heads
    return Shape.of(settings).resized(GRAPH_HEAD_WIDTH * heads, heads)


def closed_gate(layer: nn.Layer, *shape: int) -> Tensor:
    return layer.create_parameter(list(shape), default_initializer=nn.initializer.Constant(0.0))


class WindowSelfAttention(Attention):
    """Equation 1 between tokens: two are as related as their paragraphs."""

    def __init__(self, shape: Shape, biased: bool) -> None:
        super().__init__(shape)
        self.graph_gate = closed_gate(self, shape.heads, 1, 1) if biased else None

    def forward(self, states: Tensor, windows: SourceBatch[Tensor], bias: Tensor | None) -> Tensor:
        """`bias` is [windows, 1, tokens, paragraphs]."""
        query, key, value = self.project(states)
        shift = None if bias is None or self.graph_gate is None else self.graph_gate * bias
        context = kernels.SegmentedMemory(key, value, self.heads, windows).attend_shifted(
            unpack(query, windows.cluster_grid), shift, self.attention_rate()
        )
        context = paddle.gather(context.flatten(0, 1), windows.cluster_slots)
        return self.leave(states, self.output(context))


class GraphLayers(GraphEncoder):
    """Paragraphs from all windows attend to each other, and tell their tokens what they learned."""

    def __init__(self, settings: ModelSettings) -> None:
        shape, width = graph_shape(settings), settings.pretrained().width
        super().__init__(settings, shape, shape.width)
        self.narrow = Linear(width, shape.width)
        self.pooling = Pooling(shape)
        self.widen = Linear(shape.width, width)
        self.gate = closed_gate(self, width)

    def forward(self, tokens: Tensor, source: SourceBatch[Tensor]) -> Encoded:
        pooled = self.pooling(self.placed(self.narrow(tokens), source), source)
        paragraphs = self.relate(pooled, source)
        told = of_own_paragraph(self.gate * self.widen(paragraphs), source)
        return Encoded(tokens + told, paragraphs)


class Encoder(nn.Layer):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        config, shape = settings.pretrained(), Shape.pretrained(settings)
        self.places = LearnedPlaces(shape, config)
        self.layers = nn.LayerList(
            EncoderLayer(WindowSelfAttention(shape, settings.graph_encoder), shape)
            for _ in range(config.layers)
        )
        self.graph = GraphLayers(settings)
        self.settings = settings

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        windows, closed, bias = source.windows, self.settings.close_gates, None
        assert windows is not None
        if not closed:
            rows = gaussian_bias(windows.graph, self.settings.pos_win / 2)
            bias = _by_window(of_own_paragraph(rows, windows), windows)
        positions = windows.cluster_slots % size(windows.cluster_grid, 1)
        tokens = self.places(words(source.tokens), positions)
        for layer in self.layers:
            tokens = run_layer(layer, self.settings.recompute, tokens, windows, bias)
        return Encoded(tokens) if closed else self.graph(tokens, source)


def _by_window(rows: Tensor, windows: SourceBatch[Tensor]) -> Tensor:
    grid = windows.cluster_grid
    return paddle.gather(rows, grid.flatten()).reshape([size(grid, 0), 1, size(grid, 1), -1])
