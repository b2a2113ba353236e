"""Which examples make each update. Every worker computes the same plan from the seed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graphsum.data.batching import Array
from graphsum.data.splits import batch_bounds
from graphsum.settings.training import BatchSettings

# Examples sorted by length together. Fixed, so that the order does not depend on the batch size.
POOL = 4096

Update = list[Array]  # its batches, as indices of examples


@dataclass(frozen=True)
class Plan:
    """An epoch's updates. Each is cut out when asked for, since there may be a million."""

    indices: Array
    bounds: Array  # of the batches, in `indices`
    first_batches: Array  # of each update
    batches_per_update: int

    def __len__(self) -> int:
        return len(self.first_batches)

    def __getitem__(self, number: int) -> Update:
        bounds = self.bounds[self.first_batches[number] :][: self.batches_per_update + 1]
        return [self.indices[start:end] for start, end in pairwise(bounds.tolist())]

    def __iter__(self) -> Iterator[Update]:
        return map(self.__getitem__, range(len(self)))


def plan_epoch(
    indices: Array, lengths: Array, settings: BatchSettings, workers: int, epoch: int
) -> Plan:
    """Every example once. One update of the epoch may have too few batches to go round."""
    random = np.random.default_rng([settings.random_seed, epoch])
    if settings.shuffle:
        indices = random.permutation(indices)
    if settings.shuffle and settings.sort_by_length:
        indices = indices[np.lexsort((lengths[indices], np.arange(len(indices)) // POOL))]
    bounds, size = batch_bounds(lengths[indices], settings), workers * settings.accumulate_steps
    first_batches = np.arange(0, len(bounds) - 1, size)
    if settings.shuffle:
        first_batches = first_batches[random.permutation(len(first_batches))]
    return Plan(indices, bounds, first_batches, size)
