"""The flat Transformer: an ordinary encoder-decoder over the start of each document."""

from collections.abc import Sequence
from functools import partial

import paddle
from paddle import Tensor, nn

from graphsum.data.batching import Array, SourceBatch
from graphsum.data.example import Example
from graphsum.data.windows import one_sequence
from graphsum.models.contract import Encoded
from graphsum.models.copying import Copier
from graphsum.models.decoder import CrossAttention, DecoderLayer, TransformerDecoder
from graphsum.models.embeddings import WordEmbedding, sinusoids
from graphsum.models.flat.settings import FlatSettings
from graphsum.models.layers import (
    Block,
    EncoderLayer,
    LayerNorm,
    Linear,
    ParagraphSelfAttention,
    TransformerConfig,
)
from graphsum.models.pretrained import pretrained_encoder
from graphsum.models.transformer import EncoderDecoder
from graphsum.text import Tokenizer


class FlatEncoder(Block):
    def __init__(self, settings: FlatSettings) -> None:
        config = TransformerConfig.of(settings)
        super().__init__(config)
        self.register_buffer("positions", sinusoids(settings.max_src_len, config.width), False)
        self.layers = nn.LayerList(
            EncoderLayer(ParagraphSelfAttention(config), config)
            for _ in range(settings.enc_word_layers)
        )
        self.norm = LayerNorm(config.width)

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        whole = source.windows
        assert whole is not None
        tokens = self.drop(words(whole.tokens) + paddle.gather(self.positions, whole.positions))
        for layer in self.layers:
            tokens = layer(tokens, whole)
        return Encoded(self.norm(tokens))


class PretrainedFlatEncoder(nn.Layer):
    def __init__(self, settings: FlatSettings) -> None:
        super().__init__()
        self.pretrained = pretrained_encoder(settings)
        self.narrow = Linear(settings.pretrained_config().width, settings.hidden_size)
        self.norm = LayerNorm(settings.hidden_size)

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        return Encoded(self.norm(self.narrow(self.pretrained(source.windows))))


class FlatTransformer(EncoderDecoder):
    settings: FlatSettings

    def __init__(self, settings: FlatSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        config = TransformerConfig.of(settings)
        attention = partial(CrossAttention, config, marks=(tokenizer.start_id, tokenizer.end_id))
        self.words = WordEmbedding.from_scratch(settings, tokenizer, config.width)
        self.encoder = (PretrainedFlatEncoder if settings.encoder else FlatEncoder)(settings)
        self.decoder = TransformerDecoder(
            config,
            sinusoids(settings.max_position_embeddings, config.width),
            [DecoderLayer(config, attention) for _ in range(settings.dec_graph_layers)],
        )
        self.copier = Copier(config.width) if settings.copy_mechanism else None

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        marks = self.tokenizer if self.settings.encoder else None
        return one_sequence(examples, self.settings, self.settings.max_src_len, marks)
