"""The settings of Tan et al."""

from typing import Annotated

from graphsum.models.settings import DecoderLayers, RecurrentSettings, TokenLayers
from graphsum.settings.base import Binding, Fraction


class TanSettings(TokenLayers, DecoderLayers, RecurrentSettings):
    """Tan et al."""

    network = "graphsum.models.tan.network:Tan"
    attends_by_sentence = True

    graph_attention: Annotated[bool, Binding.COMPUTATION] = True
    """False is the ablation with a plain softmax in place of PageRank."""
    pagerank_damping: Annotated[Fraction, Binding.COMPUTATION] = 0.9
    """The paper's lambda: how often PageRank follows an edge, and does not restart at the topic."""
    distraction: Annotated[bool, Binding.COMPUTATION] = True
    """False is the ablation that attends to the rank itself, and not to its rise."""

    def inactive(self) -> set[str]:
        return super().inactive() | (set() if self.graph_attention else {"pagerank_damping"})
