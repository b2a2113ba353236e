"""How far intervals and p-values over a few training seeds can be trusted, by simulation.

Two systems are equally good, and seeds are the only noise: every example has its run's score.
"""

import numpy as np

from graphsum.evaluation.bootstrap import RESAMPLES, interval, p_value, resampled_over_seeds

TRIALS = 4000


def simulate(seeds: int) -> tuple[float, float]:
    """How often the interval holds the true mean, and how often p is under 0.05."""
    covered = significant = 0
    for trial, scores in enumerate(np.random.default_rng(0).normal(size=(TRIALS, 2, seeds))):
        ours, theirs = (
            resampled_over_seeds([np.full(RESAMPLES, run) for run in runs], [trial, system])
            for system, runs in enumerate(scores, 1)
        )
        low, high = interval(ours)
        covered += low <= 0 <= high
        significant += p_value(ours - theirs, scores[0].mean() - scores[1].mean()) < 0.05
    return covered / TRIALS, significant / TRIALS


if __name__ == "__main__":
    print("| seeds | the 95% interval holds the true mean | equal systems differ at p < 0.05 |")
    print("|---|---|---|")
    for seeds in (2, 3, 5, 10):
        print("| {} | {:.0%} | {:.0%} |".format(seeds, *simulate(seeds)))
