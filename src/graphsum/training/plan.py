"""Which examples make each update. Every worker computes the same plan from the seed."""

import numpy as np

from graphsum.data.batching import Array
from graphsum.data.splits import cut_batches
from graphsum.settings.training import BatchSettings

# Examples sorted by length together. Fixed, so that the order does not depend on the batch size.
POOL = 4096

Update = list[Array]  # its batches, as indices of examples


def plan_epoch(
    indices: Array, lengths: Array, settings: BatchSettings, workers: int, epoch: int
) -> list[Update]:
    """Every example once. One update of the epoch may have too few batches to go round."""
    random = np.random.default_rng([settings.random_seed, epoch])
    if settings.shuffle:
        indices = random.permutation(indices)
    if settings.shuffle and settings.sort_by_length:
        indices = indices[np.lexsort((lengths[indices], np.arange(len(indices)) // POOL))]
    batches = list(cut_batches(indices, lengths, settings))
    size = workers * settings.accumulate_steps
    updates = [batches[start : start + size] for start in range(0, len(batches), size)]
    return [updates[i] for i in random.permutation(len(updates))] if settings.shuffle else updates
