"""The settings of the Hierarchical Transformer."""

from graphsum.models.settings import (
    CopierSettings,
    DecoderLayers,
    MultiHeadSettings,
    ParagraphLayers,
    TokenLayers,
)


class HierarchicalSettings(
    TokenLayers, ParagraphLayers, DecoderLayers, CopierSettings, MultiHeadSettings
):
    network = "graphsum.models.hierarchical.network:HierarchicalTransformer"

    def summed_widths(self) -> int:
        layers = self.enc_word_layers + self.enc_graph_layers + self.dec_graph_layers
        return self.hidden_size * layers
