"""The settings of the flat Transformer."""

from graphsum.models.settings import (
    CopierSettings,
    DecoderLayers,
    FineTuningSettings,
    MultiHeadSettings,
    SequenceSettings,
    TokenLayers,
)
from graphsum.settings.pretrained import PretrainedConfig


class FlatSettings(
    SequenceSettings,
    TokenLayers,
    DecoderLayers,
    CopierSettings,
    FineTuningSettings,
    MultiHeadSettings,
):
    network = "graphsum.models.flat.network:FlatTransformer"

    def pretrained_limits(self, config: PretrainedConfig) -> dict[str, int]:
        return super().pretrained_limits(config) | {"max_src_len": config.positions - 2}

    def summed_widths(self) -> int:
        layers = self.enc_word_layers + self.dec_graph_layers
        return self.hidden_size * layers + self.pretrained_widths()
