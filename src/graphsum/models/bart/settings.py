"""The settings of GraphSum-BART."""

from typing import Annotated

from pydantic import model_validator

from graphsum.models.graphsum.settings import GraphSettings
from graphsum.models.settings import CopierSettings, FineTuningSettings
from graphsum.settings.base import Binding
from graphsum.settings.pretrained import PretrainedConfig


class GraphSumBartSettings(GraphSettings, CopierSettings, FineTuningSettings):
    """GraphSum-BART."""

    network = "graphsum.models.bart.network:GraphSumBart"
    needs_decoder = True

    close_gates: Annotated[bool, Binding.COMPUTATION, Binding.OPTIMIZER] = False
    """Run without the graph mechanisms."""

    def inactive(self) -> set[str]:
        gated = {"pos_win", "graph_encoder", "graph_control", "hidden_act"}
        return super().inactive() | {"weight_sharing"} | (gated if self.close_gates else set())

    def pretrained_limits(self, config: PretrainedConfig) -> dict[str, int]:
        return super().pretrained_limits(config) | {"max_tgt_len": config.positions - 1}

    def longest_output(self) -> tuple[int, str] | None:
        config = self.pretrained()
        if config and config.positions <= self.max_position_embeddings:
            return config.positions - 1, f"the {config.positions - 1} that {self.encoder} can write"
        return super().longest_output()

    def summed_widths(self) -> int:
        return self.pretrained_widths() * 7 // 5  # the graph's layers are narrow

    @model_validator(mode="before")
    @classmethod
    def _default_encoder(cls, values: dict[str, object]) -> dict[str, object]:
        return {**values, "encoder": values.get("encoder") or "facebook/bart-base"}
