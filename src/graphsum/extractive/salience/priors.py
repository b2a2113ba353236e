"""What the training corpus says of each unit."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsum.text.units import Keys, Units, counts_in

RAREST = 3  # clusters; a unit that fewer have is unknown
MERGED_AT_ONCE = 5000  # clusters

Counts = NDArray[
    np.int32
]  # [units, 3]: clusters that have it, those whose reference does, its uses there


class Priors(NamedTuple):
    keys: Keys  # sorted
    counts: Counts

    @classmethod
    def of_cluster(cls, documents: Sequence[str], reference: str) -> "Priors":
        keys = np.unique(Units.of(documents).keys)
        return cls(keys, tallied(counts_in(reference, keys)))

    @classmethod
    def total(cls, parts: Iterable["Priors"]) -> "Priors":
        parts, whole = iter(parts), cls(np.zeros(0, np.uint64), np.zeros((0, 3), np.int32))
        while more := list(islice(parts, MERGED_AT_ONCE)):
            keys, counts = (np.concatenate(arrays) for arrays in zip(whole, *more, strict=True))
            order = keys.argsort()
            keys, counts = keys[order], counts[order]
            starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
            whole = cls(keys[starts], np.add.reduceat(counts, starts, dtype=np.int32))
        common = whole.counts[:, 0] >= RAREST
        return cls(whole.keys[common], whole.counts[common])

    def look_up(self, keys: Keys, left_out: Counts | None = None) -> Counts:
        """A training cluster leaves out its own share, or its prior would tell its answer."""
        counts = np.zeros((len(keys), 3), np.int32)
        places = np.searchsorted(self.keys, keys)
        known = places < np.searchsorted(self.keys, keys, "right")
        counts[known] = self.counts[places[known]]
        if left_out is not None:
            counts -= left_out
        return counts * (counts[:, :1] >= RAREST)


def tallied(uses_in_reference: NDArray[np.int64]) -> Counts:
    """One cluster's share of the priors."""
    columns = np.ones_like(uses_in_reference), uses_in_reference > 0, uses_in_reference
    return np.column_stack(columns).astype(np.int32)
