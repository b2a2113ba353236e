"""The false positives, coverage and power of `compare`'s test over training seeds, by simulation.

A run's score on an example is the sum of three normal effects: the run's, the system's on that
example, and a residual. The last two are equally large. An effect of the example that all systems
share would cancel in the test, and only widen the intervals, so it is left out.
"""

import argparse

import numpy as np

from graphsum.evaluation.significance import RunScores, interval_over_seeds, p_value

EXAMPLES = 200
RUNS = ((2, 2), (3, 3), (5, 5), (10, 10), (2, 5), (1, 2), (1, 3), (1, 5))
# The variance of a run's mean score that its seed causes, over that which the examples cause.
RATIOS = (0, 0.1, 1, 10, 100, 10_000)
GAINS = (2, 4, 8)  # in standard deviations of one run's mean score


def draw(random: np.random.Generator, runs: int, ratio: float) -> RunScores:
    """Scores whose true mean is 0. The examples give a run's mean a variance of 1."""
    spread = (EXAMPLES / 2) ** 0.5
    return (
        random.normal(0, ratio**0.5, (runs, 1))
        + random.normal(0, spread, EXAMPLES)
        + random.normal(0, spread, (runs, EXAMPLES))
    )


def significant(
    runs: tuple[int, int], ratios: tuple[float, float], gain: float, trials: int
) -> float:
    random = np.random.default_rng(0)
    pairs = (
        [draw(random, *side) for side in zip(runs, ratios, strict=True)] for _ in range(trials)
    )
    return sum(p_value(first, second + gain) < 0.05 for first, second in pairs) / trials


def covered(runs: int, ratio: float, trials: int) -> float:
    random = np.random.default_rng(0)
    intervals = (interval_over_seeds(draw(random, runs, ratio)) for _ in range(trials))
    return sum(low <= 0 <= high for low, high in intervals) / trials


def print_table(title: str, columns: list[object], rows: dict[object, list[float]]) -> None:
    print(f"\n| {title} |", *(f"{column} |" for column in columns))
    print("|---" * (len(columns) + 1) + "|")
    for name, shares in rows.items():
        print(f"| {name} |", *(f"{100 * share:.1f} |" for share in shares), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4000)
    trials = parser.parse_args().trials

    false_positives, power = {}, {}
    for runs in RUNS:
        name = "{} against {}".format(*runs)
        ratios = [*zip(RATIOS, RATIOS, strict=True), (0, RATIOS[-1])]
        false_positives[name] = [significant(runs, pair, 0, trials) for pair in ratios]
        power[name] = [significant(runs, (1, 1), gain * 2**0.5, trials) for gain in GAINS]
    print_table("false positives, %", [*RATIOS, f"0 against {RATIOS[-1]}"], false_positives)
    print_table("power at ratio 1, %", list(GAINS), power)
    coverage = {runs: [covered(runs, ratio, trials) for ratio in RATIOS] for runs in (2, 3, 5, 10)}
    print_table("coverage, %", list(RATIOS), coverage)


if __name__ == "__main__":
    main()
