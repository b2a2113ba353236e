"""A run's data sets, opened and checked against its settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from graphsum.checkpoints import Checkpoint
from graphsum.data import Dataset, open_dataset
from graphsum.data.agreement import TARGET_SETTINGS, check_graph, check_settings
from graphsum.data.dataset import open_training_set
from graphsum.data.splits import Split
from graphsum.runtime.errors import UserError
from graphsum.settings.base import given
from graphsum.settings.data import FIXED_IN_SHARDS
from graphsum.settings.job import Settings
from graphsum.settings.presets import stated_settings
from graphsum.text import Tokenizer, load_tokenizer
from graphsum.text.loading import chosen_vocabulary


def open_data(
    settings: Settings, flags: Mapping[str, Any], origin: Checkpoint | None
) -> tuple[Split, Split | None, list[Dataset]]:
    """The training and the validation set, and every set that this command will read."""
    stated, trained_with = stated_settings(flags).keys(), origin.settings if origin else None
    shards = open_training_set(settings.train_set or [], settings.graph_type)
    train = Split.of(shards, settings, settings.min_nsents)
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


def encoder_tokenizer(settings: Settings, datasets: list[Dataset]) -> Tokenizer:
    tokenizer = load_tokenizer(chosen_vocabulary(settings.vocab_path, settings.encoder) or Path())
    for dataset in datasets:
        if dataset.vocabulary != tokenizer.fingerprint:
            raise UserError(
                f"{dataset.path} was made with another tokenizer than that of {settings.encoder}; "
                f"preprocess again with --encoder {settings.encoder}"
            )
    return tokenizer


def _check_pairs(settings: Settings, dataset: Dataset) -> None:
    if settings.rewrite_sentences and not dataset.settings.get("sentence_pairs"):
        raise UserError(
            f"rewrite_sentences trains on sentences, and {dataset.path} holds whole clusters; "
            "preprocess again with --sentence_pairs true"
        )


def _refuse_preprocessing(dataset: Dataset, flags: Mapping[str, Any]) -> None:
    """A configuration may describe how the release's files were made. A flag asks for a change."""
    for name in sorted(given(flags) & FIXED_IN_SHARDS - dataset.settings.keys() - {"salience"}):
        raise UserError(
            f"{name} cannot change {dataset.path}; preprocess its corpus with that setting, "
            "or leave it out"
        )
