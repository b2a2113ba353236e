"""The whole network."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from paddle import Tensor

from graphsum.data.batching import Array, SourceBatch, readable
from graphsum.data.example import Example
from graphsum.data.windows import windowed
from graphsum.models.bart.decoder import GuidedDecoderLayer
from graphsum.models.bart.encoder import BartEncoder
from graphsum.models.bart.settings import GraphSumBartSettings
from graphsum.models.copying import Copier
from graphsum.models.decoder import TransformerDecoder
from graphsum.models.embeddings import LearnedPositions, WordEmbedding
from graphsum.models.layers import TransformerConfig, freeze
from graphsum.models.transformer import EncoderDecoder
from graphsum.text import Tokenizer


class GraphSumBart(EncoderDecoder):
    def __init__(self, settings: GraphSumBartSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        bart, config = settings.pretrained_config(), TransformerConfig.pretrained(settings)
        config = replace(config, inner_width=bart.decoder_ffn_dim or config.inner_width)
        marks, positions = (tokenizer.start_id, tokenizer.end_id), LearnedPositions(config, bart)
        self.words = WordEmbedding(bart.vocab_size, bart.width)
        self.encoder = BartEncoder(settings)
        self.decoder = TransformerDecoder(
            config,
            positions,
            [GuidedDecoderLayer(settings, config, marks) for _ in range(bart.decoder_layers)],
            recompute=settings.recompute,
        )
        self.copier = Copier(bart.width) if settings.copy_mechanism else None
        start = bart.decoder_start_id
        self.decoder_start_id = tokenizer.end_id if start is None else start
        self.window = bart.positions
        if settings.frozen_layers:
            layers = [*self.encoder.layers, *self.decoder.layers][: settings.frozen_layers]
            freeze([self.words, self.encoder.places, positions, *layers])
        if settings.close_gates:
            for parameter in self._graph_parameters():
                parameter.stop_gradient = True

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        return windowed(readable(examples, self.settings), self.tokenizer, self.window)

    def pretrained_parameters(self) -> dict[str, Tensor]:
        copier = self.copier.parameters() if self.copier else []
        added = self.by_name([*self._graph_parameters(), *copier])
        return {name: tensor for name, tensor in self.named_parameters() if name not in added}

    def _graph_parameters(self) -> Iterator[Tensor]:
        yield from self.encoder.graph.parameters()
        for layer in self.encoder.layers:
            if layer.attention.graph_gate is not None:
                yield layer.attention.graph_gate
        for layer in self.decoder.layers:
            yield from layer.graph.parameters()
