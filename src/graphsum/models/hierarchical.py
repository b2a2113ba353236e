"""The Hierarchical Transformer (Liu and Lapata 2019): paragraphs meet in global layers."""

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.graph_attention import absent_paragraphs
from graphsum.kernels.layout import of_own_paragraph
from graphsum.models.copying import Copier
from graphsum.models.embeddings import WordEmbedding, sinusoids
from graphsum.models.flat import Decoder
from graphsum.models.graphsum.encoder import Pooling
from graphsum.models.layers import (
    Block,
    EncoderLayer,
    FeedForward,
    Linear,
    Norm,
    ParagraphSelfAttention,
)
from graphsum.models.shape import Shape
from graphsum.models.transformer import Encoded, EncoderDecoder
from graphsum.settings.model import ModelSettings
from graphsum.text import Tokenizer


class GlobalLayer(Block):
    """Each head pools every paragraph, and its pooled vectors attend to one another."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.head_width = head_width = shape.width // shape.heads
        self.pooling = Pooling(shape, mixes_heads=False)
        self.head_norm = Norm(head_width)
        self.query = Linear(head_width, head_width)
        self.key = Linear(head_width, head_width)
        self.value = Linear(head_width, head_width)
        self.output = Linear(shape.width, shape.width)
        self.feed_forward = FeedForward(shape)

    def forward(self, tokens: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        pooled = self.pooling(tokens, source).reshape([0, 0, self.heads, self.head_width])
        normed = self.head_norm(pooled)
        query, key, value = (
            project(normed).reshape([0, 0, self.heads * self.head_width])
            for project in (self.query, self.key, self.value)
        )
        bias, rate = absent_paragraphs(source), self.attention_rate()
        context = self.output(kernels.attention(query, key, value, self.heads, bias, rate))
        return self.feed_forward(tokens + self.drop(of_own_paragraph(context, source)))


class Encoder(Block):
    def __init__(self, settings: ModelSettings) -> None:
        shape = Shape.of(settings)
        super().__init__(shape)
        rows = settings.max_position_embeddings
        self.register_buffer("positions", sinusoids(rows, shape.width // 2), False)
        local = (
            EncoderLayer(ParagraphSelfAttention(shape), shape)
            for _ in range(settings.enc_word_layers)
        )
        self.layers = nn.LayerList(
            [*local, *(GlobalLayer(shape) for _ in range(settings.enc_graph_layers))]
        )
        self.norm = Norm(shape.width)

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        places = [paddle.gather(self.positions, at) for at in (source.positions, source.paragraphs)]
        tokens = self.drop(words(source.tokens) + paddle.concat(places, -1))
        for layer in self.layers:
            tokens = layer(tokens, source)
        return Encoded(self.norm(tokens))


class HierarchicalTransformer(EncoderDecoder):
    def __init__(self, settings: ModelSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        shape = Shape.of(settings)
        self.words = WordEmbedding(shape, tokenizer.size, tokenizer.pad_id, settings.weight_sharing)
        self.encoder = Encoder(settings)
        self.decoder = Decoder(settings)
        self.copier = Copier(shape.width) if settings.copy_mechanism else None
