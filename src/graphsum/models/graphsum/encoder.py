"""Section 3.1: token layers inside each paragraph, pooling, then graph layers across them."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.graph_attention import absent_paragraphs, gaussian_bias
from graphsum.kernels.layout import padding_bias, size, unpack
from graphsum.models.embeddings import WordEmbedding, sinusoids
from graphsum.models.layers import (
    BiasedSelfAttention,
    Block,
    EncoderLayer,
    Linear,
    Norm,
    ParagraphSelfAttention,
)
from graphsum.models.pretrained import pretrained_encoder
from graphsum.models.shape import Shape
from graphsum.models.transformer import Encoded
from graphsum.settings.model import ModelSettings


class Pooling(Block):
    """A paragraph's vector: each head takes its own weighted mean of the tokens."""

    def __init__(self, shape: Shape, mixes_heads: bool = True) -> None:
        super().__init__(shape)
        width = shape.width
        self.norm = Norm(width)
        self.key = Linear(width, self.heads)
        self.value = Linear(width, width)
        self.output = Linear(width, width) if mixes_heads else nn.Identity()

    def forward(self, tokens: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        normed = self.norm(tokens)
        # Scores are [clusters, paragraphs, heads, tokens].
        scores = unpack(self.key(normed), source.grid).transpose([0, 1, 3, 2])
        scores = scores + padding_bias(source.lengths, size(source.grid, 2)).unsqueeze(2)
        weights = kernels.dropout(F.softmax(scores), self.attention_rate())
        # Every head weighs the whole width, and keeps its own slice: no transposed copy.
        means = weights @ unpack(self.value(normed), source.grid)
        own_slice = paddle.eye(self.heads).repeat_interleave(tokens.shape[-1] // self.heads, 1)
        return self.drop(self.output((means * own_slice).sum(2)))


class GraphEncoder(Block):
    """The graph layers. Subclasses make the paragraphs' vectors."""

    def __init__(self, settings: ModelSettings, shape: Shape, position_width: int) -> None:
        super().__init__(shape)
        rows = settings.max_position_embeddings
        self.register_buffer("paragraph_positions", sinusoids(rows, position_width))
        self.graph_layers = nn.LayerList(
            EncoderLayer(BiasedSelfAttention(shape), shape)
            for _ in range(settings.enc_graph_layers)
        )
        self.paragraph_norm = Norm(shape.width)
        self.sigma = settings.pos_win / 2 if settings.graph_encoder else None

    def relate(self, paragraphs: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        bias = absent_paragraphs(source)
        if self.sigma is not None:
            bias = bias + gaussian_bias(source.graph, self.sigma)  # equation 1
        for layer in self.graph_layers:
            paragraphs = layer(paragraphs, bias)
        return self.paragraph_norm(paragraphs)

    def placed(self, tokens: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        """For the states of a pretrained model, which knows nothing of paragraphs."""
        return tokens + paddle.gather(self.paragraph_positions, source.paragraphs)


class Encoder(GraphEncoder):
    def __init__(self, settings: ModelSettings) -> None:
        shape = Shape.of(settings)
        super().__init__(settings, shape, shape.width // 2)
        rows = settings.max_position_embeddings
        self.register_buffer("token_positions", sinusoids(rows, shape.width // 2))
        self.token_layers = nn.LayerList(
            EncoderLayer(ParagraphSelfAttention(shape, shape.small_normal()), shape)
            for _ in range(settings.enc_word_layers)
        )
        self.token_norm = Norm(shape.width)
        self.pooling = Pooling(shape)

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        places = [
            paddle.gather(self.token_positions, source.positions),
            paddle.gather(self.paragraph_positions, source.paragraphs),
        ]
        tokens = self.drop(words(source.tokens) + paddle.concat(places, -1))
        for layer in self.token_layers:
            tokens = layer(tokens, source)
        return Encoded(self.token_norm(tokens), self.relate(self.pooling(tokens, source), source))


class PretrainedGraphEncoder(GraphEncoder):
    """Section 3.3: a pretrained model reads each paragraph, whose first token stands for it."""

    def __init__(self, settings: ModelSettings) -> None:
        shape = Shape.of(settings)
        super().__init__(settings, shape, shape.width)
        self.pretrained = pretrained_encoder(settings)
        self.narrow = Linear(settings.pretrained().width, shape.width)
        self.token_norm = Norm(shape.width)

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        tokens = self.placed(self.narrow(self.pretrained(source)), source)
        paragraphs = unpack(tokens, source.grid[:, :, 0])
        return Encoded(self.token_norm(tokens), self.relate(paragraphs, source))
