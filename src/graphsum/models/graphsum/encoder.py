"""Section 3.1: token layers inside each paragraph, pooling, then graph layers across them."""

from typing import NamedTuple

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import Source
from graphsum.kernels.graph_attention import absent_paragraphs, gaussian_bias
from graphsum.kernels.layout import padding_bias, size, unpack
from graphsum.models.layers import (
    BiasedSelfAttention,
    Block,
    EncoderLayer,
    Linear,
    Norm,
    ParagraphSelfAttention,
    sinusoids,
    small_normal,
)
from graphsum.settings.model import ModelSettings


class Encoded(NamedTuple):
    tokens: Tensor  # [tokens, width], packed
    paragraphs: Tensor  # [clusters, paragraphs, width]


class Pooling(Block):
    """A paragraph's vector: each head takes its own weighted mean of the tokens."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        width = settings.hidden_size
        self.norm = Norm(width)
        self.key = Linear(width, self.heads)
        self.value = Linear(width, width)
        self.output = Linear(width, width)

    def forward(self, tokens: Tensor, source: Source[Tensor]) -> Tensor:
        normed = self.norm(tokens)
        # Scores are [clusters, paragraphs, heads, tokens].
        scores = unpack(self.key(normed), source.grid).transpose([0, 1, 3, 2])
        scores = scores + padding_bias(source.lengths, size(source.grid, 2)).unsqueeze(2)
        weights = kernels.dropout(F.softmax(scores), self.attention_rate())
        # Every head weighs the whole width, and keeps its own slice: no transposed copy.
        means = weights @ unpack(self.value(normed), source.grid)
        own_slice = paddle.eye(self.heads).repeat_interleave(tokens.shape[-1] // self.heads, 1)
        return self.drop(self.output((means * own_slice).sum(2)))


class Encoder(Block):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        width, rows = settings.hidden_size, settings.max_position_embeddings
        self.register_buffer("token_positions", sinusoids(rows, width // 2))
        self.register_buffer("paragraph_positions", sinusoids(rows, width // 2))
        self.token_layers = nn.LayerList(
            EncoderLayer(ParagraphSelfAttention(settings, small_normal(settings)), settings)
            for _ in range(settings.enc_word_layers)
        )
        self.token_norm = Norm(width)
        self.pooling = Pooling(settings)
        self.graph_layers = nn.LayerList(
            EncoderLayer(BiasedSelfAttention(settings), settings)
            for _ in range(settings.enc_graph_layers)
        )
        self.paragraph_norm = Norm(width)
        self.sigma = settings.pos_win / 2 if settings.graph_encoder else None

    def forward(self, words: Tensor, source: Source[Tensor]) -> Encoded:
        places = [
            paddle.gather(self.token_positions, source.positions),
            paddle.gather(self.paragraph_positions, source.paragraphs),
        ]
        tokens = self.drop(words + paddle.concat(places, -1))
        for layer in self.token_layers:
            tokens = layer(tokens, source)

        bias = absent_paragraphs(source)
        if self.sigma is not None:
            bias = bias + gaussian_bias(source.graph, self.sigma)  # equation 1
        paragraphs = self.pooling(tokens, source)
        for layer in self.graph_layers:
            paragraphs = layer(paragraphs, bias)
        return Encoded(self.token_norm(tokens), self.paragraph_norm(paragraphs))
