"""The examples that can be trained on or scored, and their batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from graphsum.data.batching import Array
from graphsum.data.dataset import Dataset, open_dataset
from graphsum.runtime.errors import UserError
from graphsum.settings.data import InputSettings
from graphsum.settings.training import BatchSettings


@dataclass(frozen=True)
class Split:
    """The examples of a data set that have a loss."""

    dataset: Dataset
    indices: Array
    target_lengths: Array  # of every example, after cutting

    @classmethod
    def open(cls, path: Path, settings: InputSettings, *, limit: int | None = None) -> "Split":
        return cls.of(open_dataset(path, settings.graph_type), settings, limit=limit)

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        settings: InputSettings,
        min_paragraphs: int = 1,
        limit: int | None = None,
    ) -> "Split":
        usable = (dataset.target_lengths > 2) & (dataset.paragraph_counts >= min_paragraphs)
        if not usable.any():
            raise UserError(
                f"no cluster in {dataset.path} has a reference and at least {min_paragraphs} "
                "paragraphs; check the corpus, or lower --min_nsents"
            )
        lengths = np.minimum(dataset.target_lengths, settings.max_tgt_len)
        return cls(dataset, np.flatnonzero(usable)[:limit], lengths)


def cut_batches(indices: Array, lengths: Array, settings: BatchSettings) -> Iterator[Array]:
    return (indices[start:end] for start, end in pairwise(batch_bounds(lengths[indices], settings)))


def batch_bounds(lengths: Array, settings: BatchSettings) -> Array:
    """Where each batch starts, and where the last one ends.

    In tokens, a batch grows while examples times longest target fits, and holds at least one.
    """
    if not settings.in_tokens:
        return np.append(np.arange(0, len(lengths), settings.batch_size), len(lengths))
    starts, longest = list[int](), 0
    for position, length in enumerate(lengths.tolist()):
        longest = max(longest, length)
        if not starts or (position - starts[-1] + 1) * longest > settings.batch_size:
            starts.append(position)
            longest = length
    return np.array([*starts, len(lengths)])
