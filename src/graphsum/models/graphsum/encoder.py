"""Section 3.1: token layers inside each paragraph, pooling, then graph layers across them."""

import paddle
from paddle import Tensor, nn

from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import unpack
from graphsum.models.contract import Encoded
from graphsum.models.embeddings import WordEmbedding, sinusoids
from graphsum.models.graphsum import equations
from graphsum.models.graphsum.equations import RelationBias
from graphsum.models.graphsum.settings import GraphSettings, GraphSumSettings
from graphsum.models.initializers import truncated_normal
from graphsum.models.layers import (
    AttentionPooling,
    BiasedSelfAttention,
    Block,
    EncoderLayer,
    LayerNorm,
    Linear,
    ParagraphSelfAttention,
    TransformerConfig,
    absent_paragraphs,
)
from graphsum.models.pretrained import pretrained_encoder


class GraphEncoder(Block):
    """The graph layers. Subclasses make the paragraphs' vectors."""

    def __init__(
        self,
        settings: GraphSettings,
        config: TransformerConfig,
        position_width: int,
        bias: RelationBias,
    ) -> None:
        super().__init__(config)
        rows = settings.max_position_embeddings
        self.register_buffer("paragraph_positions", sinusoids(rows, position_width))
        self.graph_layers = nn.LayerList(
            EncoderLayer(BiasedSelfAttention(config), config)
            for _ in range(settings.enc_graph_layers)
        )
        self.paragraph_norm = LayerNorm(config.width)
        self.relation_bias = bias if settings.graph_encoder else None

    def encode_paragraphs(self, paragraphs: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        bias = absent_paragraphs(source)
        if self.relation_bias is not None:
            bias = bias + equations.added(
                equations.graph_attention_bias(graph, self.relation_bias)
                for graph in source.graphs.values()
            )
        for layer in self.graph_layers:
            paragraphs = layer(paragraphs, bias)
        return self.paragraph_norm(paragraphs)

    def add_paragraph_positions(self, tokens: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        """For the states of a pretrained model, which knows nothing of paragraphs."""
        return tokens + paddle.gather(self.paragraph_positions, source.paragraphs)


class GraphSumEncoder(GraphEncoder):
    def __init__(self, settings: GraphSumSettings, bias: RelationBias) -> None:
        config = TransformerConfig.of(settings)
        super().__init__(settings, config, config.width // 2, bias)
        rows = settings.max_position_embeddings
        self.register_buffer("token_positions", sinusoids(rows, config.width // 2))
        self.token_layers = nn.LayerList(
            EncoderLayer(ParagraphSelfAttention(config, truncated_normal(config.init_std)), config)
            for _ in range(settings.enc_word_layers)
        )
        self.token_norm = LayerNorm(config.width)
        self.pooling = AttentionPooling(config)

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        places = [
            paddle.gather(self.token_positions, source.positions),
            paddle.gather(self.paragraph_positions, source.paragraphs),
        ]
        tokens = self.drop(words(source.tokens) + paddle.concat(places, -1))
        for layer in self.token_layers:
            tokens = layer(tokens, source)
        return Encoded(
            self.token_norm(tokens), self.encode_paragraphs(self.pooling(tokens, source), source)
        )


class PretrainedGraphEncoder(GraphEncoder):
    """Section 3.3: a pretrained model reads each paragraph, whose first token stands for it."""

    def __init__(self, settings: GraphSumSettings, bias: RelationBias) -> None:
        config = TransformerConfig.of(settings)
        super().__init__(settings, config, config.width, bias)
        self.pretrained = pretrained_encoder(settings)
        self.narrow = Linear(settings.pretrained_config().width, config.width)
        self.token_norm = LayerNorm(config.width)

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        tokens = self.add_paragraph_positions(self.narrow(self.pretrained(source)), source)
        paragraphs = unpack(tokens, source.grid[:, :, 0])
        return Encoded(self.token_norm(tokens), self.encode_paragraphs(paragraphs, source))
