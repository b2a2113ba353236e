"""BERT and RoBERTa, which differ only in where their positions start."""

from paddle import Tensor, nn

from graphsum.data.batching import SourceBatch
from graphsum.models.embeddings import LearnedPlaces
from graphsum.models.layers import EncoderLayer, ParagraphSelfAttention
from graphsum.models.pretrained.tuning import hold_still, run_layer
from graphsum.models.shape import Shape
from graphsum.settings.model import ModelSettings


class Bert(nn.Layer):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        config, shape = settings.pretrained(), Shape.pretrained(settings)
        self.words = nn.Embedding(config.vocab_size, shape.width)
        self.types = nn.Embedding(config.type_vocab_size, shape.width)
        self.places = LearnedPlaces(shape, config)
        self.layers = nn.LayerList(
            EncoderLayer(ParagraphSelfAttention(shape), shape) for _ in range(config.layers)
        )
        self.recompute = settings.recompute
        if frozen := settings.frozen_layers:
            hold_still([self.words, self.types, self.places, *list(self.layers)[:frozen]])

    def forward(self, source: SourceBatch[Tensor]) -> Tensor:
        states = self.places(self.words(source.tokens) + self.types.weight[0], source.positions)
        for layer in self.layers:
            states = run_layer(layer, self.recompute, states, source)
        return states
