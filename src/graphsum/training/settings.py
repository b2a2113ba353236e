"""A run's settings, from the user, the shards, a checkpoint and a preset."""

import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from graphsum.checkpoints import Checkpoint
from graphsum.data.batching import Array
from graphsum.data.dataset import Dataset, open_training_set
from graphsum.runtime.errors import UserError
from graphsum.settings.job import Recipe, Settings
from graphsum.settings.presets import RUN_LENGTH, chosen_settings, resolve
from graphsum.settings.run import DataPaths
from graphsum.text.words import count_words

SAMPLED = 1000  # references


def training_settings(
    flags: Mapping[str, Any], origin: Checkpoint | None, is_new: bool
) -> Settings:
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
    shards = open_training_set(train_set, None)
    stored, kept = stored | shards.settings, kept | shards.settings.keys()
    draft = resolve(Settings, {**flags, "min_out_len": 0, "max_out_len": 1}, stored, kept)
    limits = {} if shards.from_release else shards.limits
    for name, limit in limits.items():
        trained = origin.settings.get(name, math.inf) if origin else 0
        if getattr(draft, name) > max(limit, trained):
            stored[name] = max(limit, trained)
            kept.add(name)
    if is_new and hasattr(draft.model, "max_out_words"):
        stored |= _summary_words(shards)
    if is_new and len(lengths := shards.reference_lengths()):
        stored |= _summary_lengths(lengths, draft)
    elif is_new and shards.settings["sentence_pairs"] and "max_out_len" not in chosen:
        raise UserError(
            f"{shards.path} does not record how long its summaries are; preprocess again, or give "
            "--max_out_len (330 suits Multi-News)"
        )
    return resolve(Settings, flags, stored, kept)


def _summary_lengths(reference_lengths: Array, settings: Recipe) -> dict[str, int]:
    """A new model's summaries are as long as its training references, unless someone says.

    `reference_lengths` are in ids, with <S> and </S>, before `max_tgt_len` cuts them.
    """
    short, usual, long, longest = (
        np.percentile(reference_lengths, [25, 50, 75, 99]).round().astype(int).tolist()
    )
    if settings.rewrite_sentences:
        most, _ = settings.model.longest_output() or (usual, "")
        return {"min_out_len": 0, "max_out_len": min(usual, most)}
    # Rules that drop sentences shorten a summary, so the search must write more than is wanted.
    least, most = (usual, long) if settings.revises() else (short, longest)
    most = min(most, settings.max_tgt_len)
    return {"min_out_len": max(min(least - 2, round(0.85 * most)), 0), "max_out_len": most}


def _summary_words(shards: Dataset) -> dict[str, int]:
    """Likewise for a model that chooses sentences, which seldom fill all the words allowed."""
    sample = (shards[index] for index in range(0, len(shards), len(shards) // SAMPLED + 1))
    words = [count_words(example.references[0]) for example in sample if example.references]
    return {"max_out_words": max(round(np.percentile(words, 75)), 1)} if words else {}


def batches_per_update(settings: Settings) -> int:
    workers = int(os.environ.get("PADDLE_TRAINERS_NUM", settings.workers))
    return workers * settings.accumulate_steps


def is_fine_tuning(settings: Settings, origin: Checkpoint | None) -> bool:
    """Whether trained weights meet a warm-up that is not the rest of their own."""
    if origin and settings.init_checkpoint:
        return origin.settings.get("warmup_steps") != settings.warmup_steps
    return bool(origin or settings.encoder)
