"""The intervals of one run's scores, by resampling the examples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 10_000
_DRAWS_AT_ONCE = 50_000  # few enough to stay in the CPU's cache


def resampled_means(columns: Sequence[Sequence[float]], seed: int) -> NDArray[np.float64]:
    """[columns, RESAMPLES]. Every column sees the same draws."""
    values = np.array(columns, np.float64)
    count, random = values.shape[1], np.random.default_rng(seed)
    step = max(_DRAWS_AT_ONCE // count, 1)
    means = []
    for done in range(0, RESAMPLES, step):
        draws = random.integers(count, size=(min(step, RESAMPLES - done), count))
        means.append(np.array([column.take(draws).mean(axis=1) for column in values]))
    return np.concatenate(means, axis=1)


def interval(means: NDArray[np.float64]) -> tuple[float, float]:
    """The central 95%."""
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
