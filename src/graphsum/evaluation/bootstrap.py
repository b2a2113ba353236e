"""Intervals and paired significance, by resampling the examples and the training seeds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 10_000
_DRAWS_AT_ONCE = 50_000  # few enough to stay in the CPU's cache


def resampled_means(columns: Sequence[Sequence[float]], seed: int) -> NDArray[np.float64]:
    """[columns, RESAMPLES]. Every column sees the same draws, so differences are paired."""
    values = np.array(columns, np.float64)
    count, random = values.shape[1], np.random.default_rng(seed)
    step = max(_DRAWS_AT_ONCE // count, 1)
    means = []
    for done in range(0, RESAMPLES, step):
        draws = random.integers(count, size=(min(step, RESAMPLES - done), count))
        means.append(np.array([column.take(draws).mean(axis=1) for column in values]))
    return np.concatenate(means, axis=1)


def resampled_over_seeds(
    means: Sequence[NDArray[np.float64]], seed: Sequence[int]
) -> NDArray[np.float64]:
    """[RESAMPLES], from the `resampled_means` of each of a system's runs.

    A draw takes one run fewer than there are. The plain bootstrap would understate the variance
    of their mean, by a third for three runs.
    """
    count = len(means)
    draws = np.random.default_rng(seed).integers(count, size=(count - 1, RESAMPLES))
    return np.take_along_axis(np.array(means), draws, axis=0).mean(axis=0)


def interval(means: NDArray[np.float64]) -> tuple[float, float]:
    """The central 95%."""
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def p_value(differences: NDArray[np.float64], observed: float) -> float:
    """Two-sided: how often a resampled difference strays from `observed` by as much as that is."""
    as_far = np.abs(differences - observed) >= abs(observed) - 1e-12
    return float((as_far.sum() + 1) / (len(differences) + 1))
