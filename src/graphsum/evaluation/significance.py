"""Tests and intervals that cover both the choice of examples and the training seeds.

A system's scores are an array [runs, examples]. The variance of a mean, or of a difference of
means, is a sum of terms, and a term from two or three seeds is a very rough estimate. Banerjee's
interval gives each term the t quantile of its own degrees of freedom, and so holds its level
however the terms compare in size. Welch's approximation and the bootstrap do not: they trust seeds
that happen to agree.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RunScores = NDArray[np.float64]  # [runs, examples]

RESAMPLES = 10_000
_DRAWS_AT_ONCE = 50_000  # few enough to stay in the CPU's cache
_SMALLEST_P = 1e-12
_ROUNDING = 1e-9  # scores that differ by less are equal


class VarianceTerm(NamedTuple):
    variance: float
    degrees_of_freedom: int


def resampled_means(columns: Sequence[Sequence[float]], seed: int) -> NDArray[np.float64]:
    """The bootstrap of one run, [columns, RESAMPLES]. Every column sees the same draws."""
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


def interval_over_seeds(scores: RunScores) -> tuple[float, float]:
    """The 95% interval of the mean of two or more runs."""
    terms = [_variance_of_mean(scores.mean(axis=1))]
    if scores.shape[1] > 1:
        terms.append(_variance_of_mean(scores.mean(axis=0)))
    mean, margin = float(scores.mean()), _margin(terms, 0.05)
    return mean - margin, mean + margin


def p_value(ours: RunScores, theirs: RunScores) -> float:
    """Two-sided. Examples are paired and seeds are not. With one run each, the paired t-test."""
    differences = ours.mean(axis=0) - theirs.mean(axis=0)
    differing = int((np.abs(differences) > _ROUNDING).sum())
    if differing < 2:
        return 1.0
    terms = [_variance_of_mean(differences), *_seed_terms(ours, theirs)]
    # A few differences can be alike by chance, which leaves the t-test no variance to go by.
    chance_of_one_sign = 0.5 ** (differing - 1)
    return max(_level_at_margin(terms, abs(float(differences.mean()))), chance_of_one_sign)


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    """Adjusted so that the chance of any false positive among them is within the level."""
    adjusted, largest = {}, 0.0
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        largest = max(largest, (len(p_values) - rank) * p_values[name])
        adjusted[name] = min(largest, 1.0)
    return adjusted


def _seed_terms(ours: RunScores, theirs: RunScores) -> list[VarianceTerm]:
    seeded = [scores for scores in (ours, theirs) if len(scores) > 1]
    terms = [_variance_of_mean(scores.mean(axis=1)) for scores in seeded]
    if len(seeded) == 1:
        # The single run may be one seed too: take it to vary as the other system's runs do.
        [(variance, degrees_of_freedom)] = terms
        return [VarianceTerm(variance * (1 + len(seeded[0])), degrees_of_freedom)]
    return terms


def _variance_of_mean(values: NDArray[np.float64]) -> VarianceTerm:
    return VarianceTerm(float(values.var(ddof=1)) / len(values), len(values) - 1)


def _margin(terms: Sequence[VarianceTerm], level: float) -> float:
    """Half the width of the interval that misses the truth with a chance of at most `level`."""
    from scipy.special import stdtrit

    return math.sqrt(sum(variance * stdtrit(df, level / 2) ** 2 for variance, df in terms))


def _level_at_margin(terms: Sequence[VarianceTerm], margin: float) -> float:
    from scipy.optimize import brentq

    def excess(log_level: float) -> float:
        return _margin(terms, math.exp(log_level)) - margin

    if excess(math.log(_SMALLEST_P)) <= 0:
        return _SMALLEST_P if margin > _ROUNDING else 1.0
    if excess(0) >= 0:
        return 1.0
    return math.exp(brentq(excess, math.log(_SMALLEST_P), 0, xtol=1e-9))
