"""The examples that can be trained on or scored, and their batches."""

from collections.abc import Iterator
from dataclasses import dataclass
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
    """A batch grows while examples times longest target fits, and holds at least one."""
    start = longest = 0
    for end, length in enumerate(lengths[indices].tolist()):
        cost = length if settings.in_tokens else 1
        if end > start and (end - start + 1) * max(longest, cost) > settings.batch_size:
            yield indices[start:end]
            start, longest = end, 0
        longest = max(longest, cost)
    if len(indices):
        yield indices[start:]
