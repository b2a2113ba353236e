"""The whole network."""

from collections.abc import Sequence

from graphsum.data.batching import Array, SourceBatch, readable
from graphsum.data.example import Example
from graphsum.data.windows import marked_paragraphs
from graphsum.models.copying import Copier
from graphsum.models.embeddings import WordEmbedding
from graphsum.models.graphsum.decoder import Decoder
from graphsum.models.graphsum.encoder import Encoder, PretrainedGraphEncoder
from graphsum.models.shape import Shape
from graphsum.models.transformer import EncoderDecoder
from graphsum.settings.model import ModelSettings
from graphsum.text import Tokenizer


class GraphSum(EncoderDecoder):
    def __init__(self, settings: ModelSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        shape = Shape.of(settings)
        self.words = WordEmbedding(shape, tokenizer.size, tokenizer.pad_id, settings.weight_sharing)
        self.encoder = PretrainedGraphEncoder(settings) if settings.encoder else Encoder(settings)
        self.decoder = Decoder(settings)
        self.copier = Copier(settings.hidden_size) if settings.copy_mechanism else None

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        if not self.settings.encoder:
            return super().read(examples)
        return marked_paragraphs(readable(examples, self.settings), self.tokenizer)
