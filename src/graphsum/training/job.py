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
from graphsum.checkpoints.run_folder import run_folder, sole_owner
from graphsum.data.attachments import Attachments, read_attachments
from graphsum.data.splits import Split
from graphsum.extractive.salience import chosen_salience
from graphsum.inference.job import check_research
from graphsum.runtime.files import require_writable
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.job import Settings
from graphsum.settings.presets import chosen_settings, run_settings, stated_settings
from graphsum.text import Tokenizer
from graphsum.training.datasets import encoder_tokenizer, open_data
from graphsum.training.resuming import check_same_run, last_checkpoint, run_inputs
from graphsum.training.settings import is_fine_tuning, training_settings


@dataclass(frozen=True)
class TrainingJob:
    settings: Settings
    folder: Path
    tokenizer: Tokenizer
    train: Split
    dev: Split | None
    resumed: NativeCheckpoint | None  # the run's own last step
    origin: Checkpoint | None  # where the weights come from: `resumed`, or an initial checkpoint
    inputs: Mapping[str, str]  # the identities of the files that it is made from
    attachments: Attachments
    fits_warmup: bool

    @classmethod
    def from_flags(cls, flags: Mapping[str, Any]) -> "TrainingJob":
        options, folder, stated = run_settings(flags), run_folder(flags), stated_settings(flags)
        require_writable(folder)
        resumed = last_checkpoint(folder)
        initial = options.init_checkpoint or options.init_pretraining_params
        origin = resumed or (open_checkpoint(initial) if initial else None)
        settings = training_settings(flags, origin, is_new=not resumed)
        if settings.do_test:  # now, rather than after the training
            check_research(settings)
        if origin:
            origin.check_architecture(settings.model)
        if origin and (resumed or settings.init_checkpoint):
            origin.check_training_state(settings)
        train, dev, datasets = open_data(settings, flags, origin)
        if settings.encoder and not origin:
            settings = with_encoder_config(settings)
            tokenizer = encoder_tokenizer(settings, datasets)
            weights_files(settings)  # download them now, rather than in every worker
        else:
            tokenizer = matching_tokenizer(settings.vocab_path, origin, datasets)
        if settings.salience_reward or "salience" in stated:
            chosen_salience(settings, "salience_reward")
        inputs = run_inputs(settings, train.dataset, folder, is_new=not resumed)
        if resumed:
            check_same_run(resumed, settings, train.dataset, inputs)
            inputs = {**inputs, **resumed.inputs}
        attachments = read_attachments(dict(settings))
        fits_warmup = "warmup_steps" not in stated and is_fine_tuning(settings, origin)
        return cls(
            settings,
            folder,
            tokenizer,
            train,
            dev,
            resumed,
            origin,
            inputs,
            attachments,
            fits_warmup,
        )

    def lock_folder(self) -> AbstractContextManager[None]:
        seen = int(self.resumed.folder.name.removeprefix("step_")) if self.resumed else None
        return sole_owner(self.folder, seen)

    def stored_settings(self) -> dict[str, Any]:
        """`summarize` gives a model whole clusters, also one that was trained on sentences."""
        return self.settings.recipe() | {"sentence_pairs": False}

    def note_choices(self, flags: Mapping[str, Any]) -> None:
        note_choices(self.settings, flags, self.origin)
        if not self.dev:
            selecting = given(chosen_settings(flags)) & {"select_by", "patience"}
            note_no_effect(selecting, "a run that does not validate on a dev_set")
