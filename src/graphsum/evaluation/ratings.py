"""Table 5 of Li et al. 2020, from rankings."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from graphsum.evaluation.sheets import SystemRanks


@dataclass(frozen=True)
class Rating:
    name: str
    shares: list[float]  # of each rank, from the best
    rating: float
    p: dict[str, float | None]  # Welch's t-test against each other system; None where undefined


def rate(systems: Sequence[str], rankings: Sequence[SystemRanks]) -> list[Rating]:
    """The middle rank scores 0 and each step 1: for five systems, 2, 1, 0, −1, −2."""
    ranks = range(1, len(systems) + 1)
    scores = {name: [fmean(ranks) - ranking[name] for ranking in rankings] for name in systems}
    return [
        Rating(
            name,
            [fmean(ranking[name] == rank for ranking in rankings) for rank in ranks],
            fmean(scores[name]),
            {other: _welch(scores[name], scores[other]) for other in systems if other != name},
        )
        for name in systems
    ]


def rating_rows(ratings: Sequence[Rating]) -> list[list[str]]:
    names = [rating.name for rating in ratings]
    ranks = [str(rank) for rank in range(1, len(names) + 1)]
    rows = [["system", *ranks, "rating", *(f"p against {name}" for name in names)]]
    for rating in ratings:
        p = ["" if (value := rating.p.get(name)) is None else f"{value:.2g}" for name in names]
        shares = [f"{share:.2f}" for share in rating.shares]
        rows.append([rating.name, *shares, f"{rating.rating:.2f}", *p])
    return rows


def _welch(first: Sequence[float], second: Sequence[float]) -> float | None:
    from scipy.stats import ttest_ind

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of samples that do not vary
        p = float(ttest_ind(first, second, equal_var=False).pvalue)
    return None if math.isnan(p) else p
