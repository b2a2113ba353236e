"""The flat Transformer: an ordinary encoder-decoder over the start of each document."""

from collections.abc import Sequence

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import Array, SourceBatch
from graphsum.data.example import Example
from graphsum.data.windows import one_sequence
from graphsum.models.copying import Copier
from graphsum.models.embeddings import WordEmbedding, sinusoids
from graphsum.models.layers import (
    Block,
    CausalSelfAttention,
    EncoderLayer,
    FeedForward,
    Linear,
    Norm,
    ParagraphSelfAttention,
)
from graphsum.models.pretrained import pretrained_encoder
from graphsum.models.shape import Shape
from graphsum.models.source_attention import SourceAttention, SourceMemory
from graphsum.models.transformer import Encoded, EncoderDecoder
from graphsum.settings.model import ModelSettings
from graphsum.text import Tokenizer


class Encoder(Block):
    def __init__(self, settings: ModelSettings) -> None:
        shape = Shape.of(settings)
        super().__init__(shape)
        self.register_buffer("positions", sinusoids(settings.max_src_len, shape.width), False)
        self.layers = nn.LayerList(
            EncoderLayer(ParagraphSelfAttention(shape), shape)
            for _ in range(settings.enc_word_layers)
        )
        self.norm = Norm(shape.width)

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        whole = source.windows
        assert whole is not None
        tokens = self.drop(words(whole.tokens) + paddle.gather(self.positions, whole.positions))
        for layer in self.layers:
            tokens = layer(tokens, whole)
        return Encoded(self.norm(tokens))


class PretrainedEncoder(nn.Layer):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.pretrained = pretrained_encoder(settings)
        self.narrow = Linear(settings.pretrained().width, settings.hidden_size)
        self.norm = Norm(settings.hidden_size)

    def forward(self, source: SourceBatch[Tensor], words: WordEmbedding) -> Encoded:
        return Encoded(self.norm(self.narrow(self.pretrained(source.windows))))


class DecoderLayer(nn.Layer):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention = CausalSelfAttention(shape)
        self.source_attention = SourceAttention(shape)
        self.feed_forward = FeedForward(shape)

    def forward(
        self, states: Tensor, memory: SourceMemory, cache: kernels.KeyValueCache | None
    ) -> tuple[Tensor, Tensor | None]:
        states, evidence = self.source_attention(self.attention(states, cache), memory)
        return self.feed_forward(states), evidence


class Decoder(Block):
    def __init__(self, settings: ModelSettings, marks: Sequence[int] = ()) -> None:
        shape = Shape.of(settings)
        super().__init__(shape)
        rows = settings.max_position_embeddings
        self.register_buffer("positions", sinusoids(rows, shape.width), False)
        self.layers = nn.LayerList(DecoderLayer(shape) for _ in range(settings.dec_graph_layers))
        self.norm = Norm(shape.width)
        self.marks = marks

    def remember(self, encoded: Encoded, source: SourceBatch[Tensor]) -> list[SourceMemory]:
        last = self.layers[-1]
        return [
            layer.source_attention.remember(encoded.tokens, source, layer is last, self.marks)
            for layer in self.layers
        ]

    def forward(
        self,
        words: Tensor,
        steps: Tensor,
        memories: list[SourceMemory],
        cache: kernels.KeyValueCache | None = None,
    ) -> tuple[Tensor, Tensor | None]:
        states = self.drop(words + paddle.gather(self.positions, steps))
        for layer, memory in zip(self.layers, memories, strict=True):
            states, evidence = layer(states, memory, cache)
        return self.norm(states), evidence


class FlatTransformer(EncoderDecoder):
    def __init__(self, settings: ModelSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        shape = Shape.of(settings)
        self.words = WordEmbedding(shape, tokenizer.size, tokenizer.pad_id, settings.weight_sharing)
        self.encoder = PretrainedEncoder(settings) if settings.encoder else Encoder(settings)
        self.decoder = Decoder(settings, marks=(tokenizer.start_id, tokenizer.end_id))
        self.copier = Copier(shape.width) if settings.copy_mechanism else None

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        marks = self.tokenizer if self.settings.encoder else None
        return one_sequence(examples, self.settings, marks)
