"""What to train, on what, and from where: all that can be checked before Paddle starts."""

import math
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphsum.checkpoints import Checkpoint, open_checkpoint
from graphsum.checkpoints.loading import matching_tokenizer, note_choices
from graphsum.checkpoints.native import NativeCheckpoint
from graphsum.checkpoints.pretrained import weights_files, with_encoder_config
from graphsum.checkpoints.provenance import input_identities
from graphsum.checkpoints.run_folder import run_folder, saved_steps, sole_owner, step_folder
from graphsum.data import Dataset, open_dataset
from graphsum.data.agreement import TARGET_SETTINGS, check_graph, check_settings
from graphsum.data.attachments import Attachments, read_attachments
from graphsum.data.splits import Split
from graphsum.extractive.salience.storage import chosen_salience
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import require_writable
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.data import InputSettings, ParagraphSettings
from graphsum.settings.job import Settings
from graphsum.settings.presets import (
    RUN_LENGTH,
    chosen_settings,
    resolve,
    run_settings,
    stated_settings,
)
from graphsum.settings.run import DataPaths
from graphsum.text import Tokenizer, load_tokenizer
from graphsum.text.loading import chosen_vocabulary
from graphsum.training.lengths import summary_lengths
from graphsum.training.resuming import check_same_run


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
        settings = _settings(flags, origin, is_new=not resumed)
        if origin:
            origin.check_architecture(settings.model)
        if origin and (resumed or settings.init_checkpoint):
            origin.check_training_state(settings)
        train, dev, datasets = _open_data(settings, flags, origin)
        if settings.encoder and not origin:
            settings = with_encoder_config(settings)
            tokenizer = _encoder_tokenizer(settings, datasets)
            weights_files(settings)  # download them now, rather than in every worker
        else:
            tokenizer = matching_tokenizer(settings.vocab_path, origin, datasets)
        if settings.salience_reward or "salience" in stated:
            chosen_salience(settings, "salience_reward")
        inputs = _inputs(settings, train.dataset, folder, is_new=not resumed)
        if resumed:
            check_same_run(resumed, settings, train.dataset, inputs, batches_per_update(settings))
            inputs = {**inputs, **resumed.inputs}
        attachments = read_attachments(dict(settings))
        fits_warmup = "warmup_steps" not in stated and _is_fine_tuning(settings, origin)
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


def batches_per_update(settings: Settings) -> int:
    workers = int(os.environ.get("PADDLE_TRAINERS_NUM", settings.workers))
    return workers * settings.accumulate_steps


def _settings(flags: Mapping[str, Any], origin: Checkpoint | None, is_new: bool) -> Settings:
    """What the user wrote comes first, then what the shards and the weights fix, then a preset."""
    stored, kept = (dict(origin.settings), origin.sizes()) if origin else ({}, set())
    if is_new:  # it has its own data and lengths
        for name in (*RUN_LENGTH, *DataPaths.model_fields, "min_out_len", "max_out_len"):
            stored.pop(name, None)
    elif origin:
        kept |= origin.newer_settings()
    chosen = chosen_settings(flags)
    if not (train_set := chosen.get("train_set") or stored.get("train_set")):
        raise UserError("there is nothing to train on; give --train_set")
    shards = open_dataset(Path(train_set), None)
    stored, kept = stored | shards.settings, kept | shards.settings.keys()
    draft = resolve(Settings, {**flags, "min_out_len": 0, "max_out_len": 1}, stored, kept)
    for name, limit in {} if shards.from_release else shards.limits.items():
        trained = origin.settings.get(name, math.inf) if origin else 0
        if getattr(draft, name) > max(limit, trained):
            stored[name] = max(limit, trained)
            kept.add(name)
    if is_new and len(lengths := shards.reference_lengths()):
        stored |= summary_lengths(lengths, draft)
    elif is_new and shards.settings["sentence_pairs"] and "max_out_len" not in chosen:
        raise UserError(
            f"{train_set} does not record how long its summaries are; preprocess again, or give "
            "--max_out_len (330 suits Multi-News)"
        )
    return resolve(Settings, flags, stored, kept)


def _open_data(
    settings: Settings, flags: Mapping[str, Any], origin: Checkpoint | None
) -> tuple[Split, Split | None, list[Dataset]]:
    """The training and the validation set, and every set that this command will read."""
    stated, trained_with = stated_settings(flags).keys(), origin.settings if origin else None
    train = Split.open(Path(str(settings.train_set)), settings, settings.min_nsents)
    _check_pairs(settings, train.dataset)
    check_settings(train.dataset, settings, stated, trained_with)
    if train.dataset.from_release:
        _refuse_preprocessing(train.dataset, flags)
    dev, held_out = None, []
    if settings.dev_set and settings.do_val:
        dev = Split.open(settings.dev_set, settings, limit=settings.max_dev_examples)
        held_out.append(dev.dataset)
    if settings.do_test:
        if not (test_set := settings.test_set or settings.dev_set):
            raise UserError("do_test has nothing to decode; give --test_set")
        held_out.append(open_dataset(test_set, settings.graph_type))
    for dataset in held_out:
        check_settings(dataset, settings, stated - TARGET_SETTINGS, settings.flat())
        check_graph(dataset, train.dataset.custom_graph, train.dataset.path)
    return train, dev, [train.dataset, *held_out]


def _refuse_preprocessing(dataset: Dataset, flags: Mapping[str, Any]) -> None:
    """A configuration may describe how the release's files were made. A flag asks for a change."""
    names = ParagraphSettings.model_fields.keys() - InputSettings.model_fields.keys()
    for name in sorted(given(flags) & names - dataset.settings.keys() - {"salience"}):
        raise UserError(
            f"{name} cannot change {dataset.path}; preprocess its corpus with that setting, "
            "or leave it out"
        )


def _inputs(settings: Settings, train_set: Dataset, run: Path, is_new: bool) -> dict[str, str]:
    inputs = input_identities(settings)
    for name in ("init_checkpoint", "init_pretraining_params"):
        path = getattr(settings, name)
        if is_new:
            inputs.setdefault(name, "none")
        elif path and run.resolve() in (path.resolve(), path.resolve().parent):
            inputs.pop(name, None)  # the release's way to resume
    return inputs | ({"graph_function": graph} if (graph := train_set.custom_graph) else {})


def _is_fine_tuning(settings: Settings, origin: Checkpoint | None) -> bool:
    """Whether trained weights meet a warm-up that is not the rest of their own."""
    if origin and settings.init_checkpoint:
        return origin.settings.get("warmup_steps") != settings.warmup_steps
    return bool(origin or settings.encoder)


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
