"""Shards are made already, so a setting that asks for other shards is refused."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from graphsum.data.attachments import attached_files
from graphsum.data.dataset import Dataset
from graphsum.runtime.errors import UserError
from graphsum.runtime.identity import identity
from graphsum.settings.data import ParagraphSettings

TARGET_SETTINGS = {"ground_references", "sentence_pairs"}  # they matter only to training


def check_settings(
    dataset: Dataset,
    settings: ParagraphSettings,
    stated: Collection[str],
    trained_with: Mapping[str, Any] | None = None,
) -> None:
    """`stated` are the settings that the user gave, and `trained_with` those of a checkpoint."""
    values = dict(settings)
    files, own_files = attached_files(values), attached_files(dataset.settings)
    for name in sorted(dataset.settings.keys() & stated):
        if name in files and name in own_files:
            paths = files[name], own_files[name]
            differs = all(path.is_file() for path in paths) and len(set(map(identity, paths))) > 1
        else:
            differs = values[name] != dataset.settings[name]
        if differs:
            raise _needs_other_shards(dataset, name, values[name], dataset.settings[name])
    for name in sorted(dataset.limits.keys() & stated):
        known = trained_with.get(name, math.inf) if trained_with else 0
        if values[name] > max(dataset.limits[name], known):
            raise _needs_other_shards(dataset, name, values[name], dataset.limits[name])


def check_graph(dataset: Dataset, expected: str | None, owner: object) -> None:
    """Custom graphs all have one name. `expected` is the identity of that of `owner`."""
    if expected and dataset.custom_graph not in (None, expected):
        raise UserError(
            f"{dataset.path} has another custom graph than {owner}; preprocess both sets with "
            "the same graph_function, and do not edit its file in between"
        )


def _needs_other_shards(dataset: Dataset, name: str, wanted: object, held: object) -> UserError:
    return UserError(
        f"{name} is set to {wanted}, but {dataset.path} was made with {held}; "
        "preprocess again with that setting, or leave it out"
    )
