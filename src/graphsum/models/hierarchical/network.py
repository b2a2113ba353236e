"""The Hierarchical Transformer (Liu and Lapata 2019): paragraphs meet in global layers."""

from functools import partial

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.models.contract import Encoded
from graphsum.models.copying import Copier
from graphsum.models.decoder import CrossAttention, DecoderLayer, TransformerDecoder
from graphsum.models.embeddings import WordEmbedding, sinusoids
from graphsum.models.hierarchical.settings import HierarchicalSettings
from graphsum.models.layers import (
    AttentionPooling,
    Block,
    EncoderLayer,
    FeedForward,
    LayerNorm,
    Linear,
    ParagraphSelfAttention,
    TransformerConfig,
    absent_paragraphs,
    paragraph_of_each_token,
)
from graphsum.models.transformer import EncoderDecoder
from graphsum.text import Tokenizer


class GlobalLayer(Block):
    """Each head pools every paragraph, and its pooled vectors attend to one another."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config)
        self.head_width = head_width = config.width // config.heads
        self.pooling = AttentionPooling(config, mixes_heads=False)
        self.head_norm = LayerNorm(head_width)
        self.query = Linear(head_width, head_width)
        self.key = Linear(head_width, head_width)
        self.value = Linear(head_width, head_width)
        self.output = Linear(config.width, config.width)
        self.feed_forward = FeedForward(config)

    def forward(self, tokens: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        pooled = self.pooling(tokens, source).reshape([0, 0, self.heads, self.head_width])
        normed = self.head_norm(pooled)
        query, key, value = (
            project(normed).reshape([0, 0, self.heads * self.head_width])
            for project in (self.query, self.key, self.value)
        )
        bias, rate = absent_paragraphs(source), self.attention_rate()
        context = self.output(kernels.attention(query, key, value, self.heads, bias, rate))
        return self.feed_forward(tokens + self.drop(paragraph_of_each_token(context, source)))


class HierarchicalEncoder(Block):
    def __init__(self, settings: HierarchicalSettings) -> None:
        config = TransformerConfig.of(settings)
        super().__init__(config)
        rows = settings.max_position_embeddings
        self.register_buffer("positions", sinusoids(rows, config.width // 2), False)
        local = (
            EncoderLayer(ParagraphSelfAttention(config), config)
            for _ in range(settings.enc_word_layers)
        )
        self.layers = nn.LayerList(
            [*local, *(GlobalLayer(config) for _ in range(settings.enc_graph_layers))]
        )
        self.norm = LayerNorm(config.width)

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        places = [paddle.gather(self.positions, at) for at in (source.positions, source.paragraphs)]
        tokens = self.drop(words(source.tokens) + paddle.concat(places, -1))
        for layer in self.layers:
            tokens = layer(tokens, source)
        return Encoded(self.norm(tokens))


class HierarchicalTransformer(EncoderDecoder):
    def __init__(self, settings: HierarchicalSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        config = TransformerConfig.of(settings)
        attention = partial(CrossAttention, config)
        self.words = WordEmbedding.from_scratch(settings, tokenizer, config.width)
        self.encoder = HierarchicalEncoder(settings)
        self.decoder = TransformerDecoder(
            config,
            sinusoids(settings.max_position_embeddings, config.width),
            [DecoderLayer(config, attention) for _ in range(settings.dec_graph_layers)],
        )
        self.copier = Copier(config.width) if settings.copy_mechanism else None
