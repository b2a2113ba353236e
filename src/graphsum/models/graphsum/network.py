"""The whole network."""

from collections.abc import Sequence
from functools import partial

from paddle import Tensor

from graphsum.data.batching import Array, SourceBatch, readable
from graphsum.data.example import Example
from graphsum.data.windows import marked_paragraphs
from graphsum.models.copying import Copier
from graphsum.models.decoder import DecoderLayer, TransformerDecoder
from graphsum.models.embeddings import WordEmbedding, sinusoids
from graphsum.models.graphsum import equations
from graphsum.models.graphsum.decoder import HierarchicalGraphAttention
from graphsum.models.graphsum.encoder import GraphSumEncoder, PretrainedGraphEncoder
from graphsum.models.graphsum.settings import GraphSumSettings
from graphsum.models.initializers import share_draws
from graphsum.models.layers import Linear, TransformerConfig
from graphsum.models.transformer import EncoderDecoder
from graphsum.text import Tokenizer


class GraphSum(EncoderDecoder):
    Settings = GraphSumSettings  # a subclass may nest a class that extends it
    settings: GraphSumSettings

    def __init__(self, settings: GraphSumSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        config = TransformerConfig.of(settings)
        attention = partial(
            HierarchicalGraphAttention, settings, config, self.graph_bias, self.local_attention
        )
        self.words = WordEmbedding.from_scratch(settings, tokenizer, config.width)
        encoder = PretrainedGraphEncoder if settings.encoder else GraphSumEncoder
        self.encoder = encoder(settings, self.graph_bias)
        self.decoder = TransformerDecoder(
            config,
            sinusoids(settings.max_position_embeddings, config.width),
            [DecoderLayer(config, attention) for _ in range(settings.dec_graph_layers)],
            stores_positions=True,
        )
        self._start_as_the_release()
        self.copier = Copier(config.width) if settings.copy_mechanism else None

    def _start_as_the_release(self) -> None:
        """The copier and a subclass's layers come later, and keep draws of their own."""
        pretrained = set(map(id, self.pretrained_parameters().values()))
        share_draws(
            (weight, layer.initializer)
            for layer in self.sublayers()
            if isinstance(layer, Linear | WordEmbedding)
            for weight in layer.parameters()
            if weight.ndim == 2 and id(weight) not in pretrained
        )

    def graph_bias(self, relation: Tensor) -> Tensor:
        """What encoder and decoder add to an attention score, for a relation from 0 to 1.

        `relation` is [clusters, heads or 1, queries, paragraphs]. A subclass may replace this.
        """
        return equations.gaussian_bias(relation, self.settings.sigma)

    def local_attention(self, scores: Tensor, beta: Tensor) -> Tensor:
        """The decoder's weight on each source token: equation 6. A subclass may replace this."""
        return equations.local_attention(scores, beta)

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        if not self.settings.encoder:
            return super().read(examples)
        return marked_paragraphs(readable(examples, self.settings), self.tokenizer)
