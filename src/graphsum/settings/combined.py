"""All the settings of training and inference under one flat set of names."""

from typing import Any

from pydantic import model_validator

from graphsum.settings.data import ShardSettings
from graphsum.settings.model import ModelSettings, SearchSettings
from graphsum.settings.pretrained import DEFAULT_BART
from graphsum.settings.release import IgnoredSettings
from graphsum.settings.run import DataPaths, RunSettings
from graphsum.settings.training import TrainingSettings


class Recipe(DataPaths, TrainingSettings, SearchSettings, ModelSettings, ShardSettings):
    """The settings that a checkpoint stores."""


class Settings(RunSettings, Recipe, IgnoredSettings):
    @model_validator(mode="before")
    @classmethod
    def _default_encoder(cls, values: dict[str, Any]) -> dict[str, Any]:
        needed = values.get("model_name") == "graphsum-bart" and not values.get("encoder")
        return {**values, "encoder": DEFAULT_BART} if needed else values

    @model_validator(mode="after")
    def _check_pretrained(self) -> "Settings":
        if self.encoder_config is None:
            return self
        config, is_bart = self.pretrained(), self.model_name == "graphsum-bart"
        if is_bart != (config.model_type == "bart"):
            remedy = "choose a BART" if is_bart else "give --model_name graphsum-bart"
            raise ValueError(f"{self.model_name} cannot use {self.encoder}; {remedy}")
        limits = {"max_para_len": config.positions - 2}
        if self.model_name == "flat":
            limits["max_src_len"] = config.positions - 2
        limits["frozen_layers"] = config.layers + config.decoder_layers
        if is_bart:
            limits |= dict.fromkeys(["max_tgt_len", "max_out_len"], config.positions - 1)
        for name, limit in limits.items():
            if getattr(self, name) > limit:
                raise ValueError(f"{name} can be at most {limit} with {self.encoder}; lower it")
        return self

    @model_validator(mode="after")
    def _check_combinations(self) -> "Settings":
        if self.hidden_size % self.num_attention_heads or self.hidden_size % 4:
            raise ValueError(
                f"hidden_size {self.hidden_size} must be a multiple of 4 and of "
                f"num_attention_heads {self.num_attention_heads}"
            )
        if self.min_out_len > self.max_out_len:
            raise ValueError(
                f"min_out_len {self.min_out_len} is over max_out_len {self.max_out_len}; lower it"
            )
        for name in ("max_para_num", "max_para_len", "max_tgt_len", "max_out_len"):
            if getattr(self, name) > self.max_position_embeddings:
                raise ValueError(
                    f"{name} {getattr(self, name)} is over max_position_embeddings "
                    f"{self.max_position_embeddings}; lower it"
                )
        if self.encoder and self.model_name not in ("graphsum", "graphsum-bart", "flat"):
            raise ValueError(f"{self.model_name} takes no pretrained encoder; leave it out")
        if self.sentence_beam_size and self.model_name != "tan":
            raise ValueError("sentence_beam_size works only with tan; leave it out")
        if self.model_name == "dmca" and self.dec_graph_layers < 2:
            raise ValueError("dmca needs dec_graph_layers of 2 or more, one of each kind")
        if self.init_checkpoint and self.init_pretraining_params:
            raise ValueError("give init_checkpoint or init_pretraining_params, not both")
        return self

    def recipe(self) -> dict[str, Any]:
        """The `Recipe` part as JSON values, with paths that hold from any folder."""
        paths = {
            name: str(path.resolve())
            for name in DataPaths.model_fields
            if (path := getattr(self, name))
        }
        return self.model_dump(mode="json", include=set(Recipe.model_fields)) | paths
