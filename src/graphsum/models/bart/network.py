"""The whole network."""

from collections.abc import Sequence

from graphsum.data.batching import Array, SourceBatch, readable
from graphsum.data.example import Example
from graphsum.data.windows import windowed
from graphsum.models.bart.decoder import Decoder
from graphsum.models.bart.encoder import Encoder
from graphsum.models.copying import Copier
from graphsum.models.embeddings import WordEmbedding
from graphsum.models.pretrained.tuning import hold_still
from graphsum.models.shape import Shape
from graphsum.models.transformer import EncoderDecoder
from graphsum.settings.model import ModelSettings
from graphsum.text import Tokenizer


class GraphSumBart(EncoderDecoder):
    def __init__(self, settings: ModelSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.config = config = settings.pretrained()
        self.words = WordEmbedding(Shape.pretrained(settings), config.vocab_size, pad_id=None)
        self.encoder = Encoder(settings)
        self.decoder = Decoder(settings, marks=(tokenizer.start_id, tokenizer.end_id))
        self.copier = Copier(config.width) if settings.copy_mechanism else None
        self.primer = tokenizer.end_id
        if settings.frozen_layers:
            layers = [*self.encoder.layers, *self.decoder.layers][: settings.frozen_layers]
            hold_still([self.words, self.encoder.places, self.decoder.places, *layers])
        if settings.close_gates:
            for name, parameter in self.named_parameters():
                parameter.stop_gradient |= ".graph" in name

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        return windowed(readable(examples, self.settings), self.tokenizer, self.config.positions)

    def is_pretrained(self, name: str) -> bool:
        return ".graph" not in name and not name.startswith("copier.")
