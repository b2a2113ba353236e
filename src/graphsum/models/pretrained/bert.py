"""BERT and RoBERTa, which differ only in where their positions start."""

from paddle import Tensor, nn

from graphsum.data.batching import SourceBatch
from graphsum.models.contract import PretrainedEncoder
from graphsum.models.embeddings import LearnedPositions
from graphsum.models.layers import (
    EncoderLayer,
    ParagraphSelfAttention,
    TransformerConfig,
    freeze,
    run_layer,
)
from graphsum.models.settings import FineTuningSettings


class Bert(PretrainedEncoder):
    def __init__(self, settings: FineTuningSettings) -> None:
        super().__init__()
        pretrained, config = settings.pretrained_config(), TransformerConfig.pretrained(settings)
        self.words = nn.Embedding(pretrained.vocab_size, config.width)
        self.types = nn.Embedding(pretrained.type_vocab_size, config.width)
        self.places = LearnedPositions(config, pretrained)
        self.layers = nn.LayerList(
            EncoderLayer(ParagraphSelfAttention(config), config) for _ in range(pretrained.layers)
        )
        self.recompute = settings.recompute
        if frozen := settings.frozen_layers:
            freeze([self.words, self.types, self.places, *list(self.layers)[:frozen]])

    def forward(self, source: SourceBatch[Tensor]) -> Tensor:
        states = self.places(self.words(source.tokens) + self.types.weight[0], source.positions)
        for layer in self.layers:
            states = run_layer(layer, self.recompute, states, source)
        return states
