"""The settings of the selector."""

from pydantic import PositiveInt

from graphsum.models.graphsum.settings import GraphSumSettings
from graphsum.settings.search import SearchSettings


class SelectorSettings(GraphSumSettings):
    """The selector."""

    network = "graphsum.models.selector.network:Selector"

    max_out_words: PositiveInt = 260
    """Words to choose from a cluster. A new run takes the 75th percentile of its references'."""

    def inactive(self) -> set[str]:
        decoder = {"dec_graph_layers", "graph_decoder", "copy_mechanism", "weight_sharing"}
        search = SearchSettings.model_fields.keys() - {"decode_batch_size", "salience"}
        unread = super().inactive() | decoder | search | {"label_smooth_eps"}
        return unread - {"graph_type", "graph_control"}  # the strengths always read the graph

    def summed_widths(self) -> int:
        layers = self.enc_word_layers + self.enc_graph_layers
        return self.hidden_size * layers + self.pretrained_widths()
