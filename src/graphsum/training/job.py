"""What to train, on what, and from where: all that can be checked before Paddle starts."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphsum.checkpoints import Checkpoint, open_checkpoint
from graphsum.checkpoints.loading import matching_tokenizer, note_choices
from graphsum.checkpoints.native import NativeCheckpoint
from graphsum.checkpoints.pretrained import weights_files, with_encoder_config
from graphsum.checkpoints.run_folder import run_folder, saved_steps, sole_owner, step_folder
from graphsum.data import Dataset
from graphsum.data.splits import Split
from graphsum.errors import UserError
from graphsum.recipes.presets import RUN_LENGTH, chosen_settings, resolve, run_settings
from graphsum.recipes.settings import Settings
from graphsum.settings.effects import given, note_no_effect
from graphsum.settings.run import DataPaths
from graphsum.text import Tokenizer, load_tokenizer
from graphsum.text.loading import chosen_vocabulary


@dataclass(frozen=True)
class TrainingJob:
    settings: Settings
    folder: Path
    tokenizer: Tokenizer
    train: Split
    dev: Split | None
    resumed: NativeCheckpoint | None  # the run's own last step
    origin: Checkpoint | None  # where the weights come from: `resumed`, or an initial checkpoint

    @classmethod
    def from_flags(cls, flags: Mapping[str, Any]) -> "TrainingJob":
        options, folder = run_settings(flags), run_folder(flags)
        resumed = last_checkpoint(folder)
        initial = options.init_checkpoint or options.init_pretraining_params
        origin = resumed or (open_checkpoint(initial) if initial else None)
        stored = dict(origin.settings) if origin else {}
        if not resumed:  # a new run has its own data and length
            for name in (*RUN_LENGTH, *DataPaths.model_fields):
                stored.pop(name, None)
        else:  # the place in the epoch holds for one order, whatever the preset now says
            flags = {"sort_by_length": stored.get("sort_by_length", True), **flags}
        settings = resolve(Settings, flags, stored)
        if origin:
            origin.check_architecture(settings.model)
        if origin and (resumed or settings.init_checkpoint):
            origin.check_training_state(settings)
        if settings.train_set is None:
            raise UserError("there is nothing to train on; give --train_set")

        train = Split.open(settings.train_set, settings, settings.min_nsents)
        if resumed and resumed.progress().data_fingerprint != train.dataset.fingerprint:
            raise UserError(
                f"{folder} holds a run on other data than {settings.train_set}; choose another "
                f"--checkpoints folder, with --init_pretraining_params {folder} to build on it"
            )
        _check_pairs(settings, train.dataset)
        dev = None
        if settings.dev_set and settings.do_val:
            dev = Split.open(settings.dev_set, settings, limit=settings.max_dev_examples)
        datasets = [split.dataset for split in (train, dev) if split]
        if settings.encoder and not origin:
            settings = with_encoder_config(settings)
            tokenizer = _encoder_tokenizer(settings, datasets)
            weights_files(settings)  # download them now, rather than in every worker
        else:
            tokenizer = matching_tokenizer(settings.vocab_path, origin, datasets)
        return cls(settings, folder, tokenizer, train, dev, resumed, origin)

    def lock_folder(self) -> AbstractContextManager[None]:
        seen = int(self.resumed.folder.name.removeprefix("step_")) if self.resumed else None
        return sole_owner(self.folder, seen)

    def stored_settings(self) -> dict[str, Any]:
        """For the checkpoints: the recipe, with the preprocessing that the shards really had."""
        made_with = self.train.dataset.settings
        return self.settings.recipe() | {
            k: v for k, v in made_with.items() if k != "sentence_pairs"
        }

    def note_choices(self, flags: Mapping[str, Any]) -> None:
        note_choices(self.settings, flags, self.origin)
        made_with, values = self.train.dataset.settings, self.settings.flat()
        differing = {name for name in made_with if made_with[name] != values[name]}
        note_no_effect(given(flags) & differing, "shards that exist; give that to preprocess")
        if not self.dev:
            selecting = given(chosen_settings(flags)) & {"select_by", "patience"}
            note_no_effect(selecting, "a run that does not validate on a dev_set")


def _check_pairs(settings: Settings, dataset: Dataset) -> None:
    if settings.rewrite_sentences and not dataset.settings.get("sentence_pairs"):
        raise UserError(
            f"rewrite_sentences trains on sentences, and {dataset.path} holds whole clusters; "
            "preprocess again with --sentence_pairs true"
        )


def _encoder_tokenizer(settings: Settings, datasets: list[Dataset]) -> Tokenizer:
    tokenizer = load_tokenizer(chosen_vocabulary(settings.vocab_path, settings.encoder) or Path())
    for dataset in datasets:
        if dataset.vocabulary != tokenizer.fingerprint:
            raise UserError(
                f"{dataset.path} was made with another tokenizer than that of {settings.encoder}; "
                f"preprocess again with --encoder {settings.encoder}"
            )
    return tokenizer


def last_checkpoint(folder: Path) -> NativeCheckpoint | None:
    steps = saved_steps(folder)
    if not steps:
        return None
    checkpoint = open_checkpoint(step_folder(folder, steps[-1]))
    if not isinstance(checkpoint, NativeCheckpoint):
        raise UserError(
            f"{folder} holds the release's checkpoints; choose another --checkpoints folder, "
            f"and give {checkpoint.folder} as --init_checkpoint"
        )
    return checkpoint
