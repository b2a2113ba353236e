"""A job's settings: those that all systems share, and under `model` those of the one in use.

Flags, presets and checkpoints name them all in one flat list.
"""

from collections.abc import Sequence
from typing import Any, get_origin

from pydantic import SerializeAsAny, model_validator
from pydantic.fields import FieldInfo

from graphsum.runtime.user_code import file_of, is_custom, short_name
from graphsum.settings.base import ALIASES, split_commas, validated
from graphsum.settings.data import InputSettings, ShardSettings
from graphsum.settings.run import DataPaths, IgnoredSettings, RunSettings
from graphsum.settings.search import SearchSettings
from graphsum.settings.systems import SYSTEM_FLAGS, SYSTEMS, ModelSettings, own_fields, system_of
from graphsum.settings.training import TrainingSettings


class Recipe(DataPaths, TrainingSettings, SearchSettings, ShardSettings):
    """The settings that a checkpoint stores."""

    model: SerializeAsAny[ModelSettings]

    @classmethod
    def flags(cls) -> dict[str, FieldInfo]:
        return {k: v for k, v in cls.model_fields.items() if k != "model"} | SYSTEM_FLAGS

    @classmethod
    def sections(cls) -> Sequence[type]:
        systems = SYSTEMS.values()
        return [*cls.__mro__, *(base for system in systems for base in system.__mro__[::-1])]

    @model_validator(mode="before")
    @classmethod
    def _choose_system(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Settings of other systems are accepted, and dropped."""
        name = values.get("model_name", "graphsum")
        system = system_of(name)
        if is_custom(name):  # so that it holds from any folder
            values = values | {"model_name": f"{file_of(name)}:{short_name(name)}"}
        fields = system.model_fields
        if values.get("encoder") and "encoder" not in fields:
            raise ValueError(f"{name} takes no pretrained encoder; leave it out")
        own = own_fields(system)
        for key, field in own.items():
            if key in Settings.model_fields or key in ALIASES.values():
                raise ValueError(f"{key} is a setting of GraphSum; rename it in {name}")
            if key in values and get_origin(field.annotation) in (list, tuple):
                values = values | {key: split_commas(values[key]) or []}
        model = validated(system, {key: values[key] for key in values if key in fields})
        shared = {key: values[key] for key in values if key not in SYSTEM_FLAGS and key not in own}
        # The data is read by the model's values, whose defaults a user's class may have changed.
        return shared | model.model_dump(include={*InputSettings.model_fields}) | {"model": model}

    @model_validator(mode="after")
    def _check_search(self) -> "Recipe":
        if self.min_out_len > self.max_out_len:
            raise ValueError(
                f"min_out_len {self.min_out_len} is over max_out_len {self.max_out_len}; lower it"
            )
        if (longest := self.model.longest_output()) and self.max_out_len > longest[0]:
            raise ValueError(f"max_out_len {self.max_out_len} is over {longest[1]}; lower it")
        if self.sentence_beam_size and not self.model.attends_by_sentence:
            raise ValueError("sentence_beam_size works only with tan; leave it out")
        return self

    @property
    def encoder(self) -> str | None:
        return getattr(self.model, "encoder", None)

    def flat(self) -> dict[str, Any]:
        """As JSON values, under the names of the flags."""
        values = self.model_dump(mode="json")
        return values.pop("model") | values

    def inactive(self) -> set[str]:
        inactive = super().inactive() | self.model.inactive()
        inactive |= SYSTEM_FLAGS.keys() - type(self.model).model_fields.keys()
        guided = self.salience_reward or self.rewrite_sentences
        if not (guided or self.paragraph_choice == "salience"):
            inactive.add("salience")
        if self.rewrite_sentences:
            inactive |= {"min_support", "drop_repeats", "decode_batch_size"}
        if not self.block_trigram:
            inactive.add("block_ngram_size")
        if not self.encoder:
            inactive |= {"pretrained_learning_rate", "pretrained_warmup_steps"}
        elif (
            isinstance(self.model, system_of("graphsum-bart")) and self.lr_scheduler != "noam_decay"
        ):
            inactive.add("hidden_size")  # BART brings its width; this only scales that schedule
        return inactive


class Settings(RunSettings, Recipe, IgnoredSettings):
    @model_validator(mode="after")
    def _check_start(self) -> "Settings":
        if self.init_checkpoint and self.init_pretraining_params:
            raise ValueError("give init_checkpoint or init_pretraining_params, not both")
        return self

    def recipe(self) -> dict[str, Any]:
        """The flat `Recipe` part, with paths that hold from any folder."""
        paths = {
            name: [str(p.resolve()) for p in path]
            if isinstance(path, list)
            else str(path.resolve())
            for name in DataPaths.model_fields
            if (path := getattr(self, name))
        }
        stored = Recipe.flags() | type(self.model).model_fields
        return {name: value for name, value in self.flat().items() if name in stored} | paths
