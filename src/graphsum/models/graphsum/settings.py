"""The settings of GraphSum."""

from typing import Annotated, Literal

from pydantic import PositiveFloat

from graphsum.models.settings import (
    CopierSettings,
    DecoderLayers,
    FineTuningSettings,
    MultiHeadSettings,
    ParagraphLayers,
    TokenLayers,
    TransformerSettings,
)
from graphsum.settings.base import Binding, Flag
from graphsum.settings.data import GraphInputSettings


class GraphSettings(ParagraphLayers, TransformerSettings, GraphInputSettings):
    """The graph."""

    reads_graph = True

    pos_win: Annotated[PositiveFloat, Binding.COMPUTATION] = 2.0
    """Twice the sigma of the Gaussian graph bias."""
    graph_encoder: Annotated[bool, Binding.COMPUTATION] = True
    """False is the ablation without the encoder's graph bias."""
    graph_decoder: Annotated[bool, Binding.WEIGHTS] = True
    """False is the ablation without the decoder's graph bias and position predictor."""

    @property
    def sigma(self) -> float:
        return self.pos_win / 2

    def inactive(self) -> set[str]:
        unbiased = not (self.graph_encoder or self.graph_decoder)
        unread = {"pos_win", "graph_type", "graph_control"} if unbiased else set()
        return super().inactive() | unread


class GraphSumSettings(
    GraphSettings, TokenLayers, DecoderLayers, CopierSettings, FineTuningSettings, MultiHeadSettings
):
    network = "graphsum.models.graphsum.network:GraphSum"

    # The release's model file spells these out; every published model has these values.
    preprocess_command: Annotated[Literal["n"], Flag.HIDDEN] = "n"
    postprocess_command: Annotated[Literal["da"], Flag.HIDDEN] = "da"

    def summed_widths(self) -> int:
        layers = self.enc_word_layers + self.enc_graph_layers + self.dec_graph_layers
        return self.hidden_size * layers + self.pretrained_widths()
