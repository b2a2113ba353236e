"""The settings of T-DMCA."""

from typing import Annotated

from pydantic import PositiveInt, model_validator

from graphsum.models.settings import DecoderLayers, MultiHeadSettings, SequenceSettings
from graphsum.settings.base import Binding


class DmcaSettings(SequenceSettings, DecoderLayers, MultiHeadSettings):
    """T-DMCA."""

    network = "graphsum.models.dmca.network:Dmca"

    block_size: Annotated[PositiveInt, Binding.WEIGHTS] = 256
    """Tokens in a block of the local attention."""

    def summed_widths(self) -> int:
        return 2 * self.hidden_size * self.dec_graph_layers  # every token passes every layer

    @model_validator(mode="after")
    def _check_layers(self) -> "DmcaSettings":
        if self.dec_graph_layers < 2:
            raise ValueError("dmca needs dec_graph_layers of 2 or more, one of each kind")
        return self
