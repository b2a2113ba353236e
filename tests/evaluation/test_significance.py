import numpy as np
import pytest
from scipy import stats

from graphsum.evaluation.significance import holm, interval_over_seeds, p_value

TRIALS = 1000


def draw(random, runs, seed_spread):
    """The examples give a run's mean a standard deviation of 1."""
    by_seed, by_example = random.normal(0, seed_spread, (runs, 1)), random.normal(0, 5, 50)
    return by_seed + by_example + random.normal(0, 5, (runs, 50))


def share_significant(runs, spreads, gain=0):
    random = np.random.default_rng(0)
    pairs = (map(draw, [random] * 2, runs, spreads) for _ in range(TRIALS))
    return np.mean([p_value(first, second + gain) < 0.05 for first, second in pairs])


@pytest.mark.parametrize("runs", [(2, 2), (3, 3), (5, 5), (1, 3)])
@pytest.mark.parametrize("spreads", [(0, 0), (3, 3), (100, 100), (0, 100)])
def test_equal_systems_differ_in_at_most_7_percent_of_trials(runs, spreads):
    assert share_significant(runs, spreads) <= 0.07


def test_a_real_gain_is_found():
    assert share_significant((5, 5), (1, 1), gain=6) > 0.9


@pytest.mark.parametrize("runs", [2, 3, 5])
@pytest.mark.parametrize("spread", [0, 3, 100])
def test_the_interval_holds_the_true_mean(runs, spread):
    random = np.random.default_rng(0)
    intervals = [interval_over_seeds(draw(random, runs, spread)) for _ in range(TRIALS)]
    assert np.mean([low <= 0 <= high for low, high in intervals]) >= 0.93


def test_where_only_seeds_vary_the_interval_is_students():
    levels = np.array([40.0, 41.5, 40.3])
    expected = stats.ttest_1samp(levels, 0).confidence_interval()
    assert interval_over_seeds(np.tile(levels[:, None], 4)) == pytest.approx(expected)


def test_one_run_each_gives_the_paired_t_test():
    first, second = np.random.default_rng(0).normal([[40], [41]], 8, (2, 400))
    expected = stats.ttest_rel(first, second).pvalue
    assert p_value(first[None], second[None]) == pytest.approx(expected)


@pytest.mark.parametrize(("count", "better", "p"), [(1, 1, 1), (3, 3, 0.25), (500, 4, 0.125)])
def test_a_gain_on_a_few_examples_is_not_significant(count, better, p):
    assert p_value(np.zeros((1, count)), 10.0 * (np.arange(count) < better)[None]) == p


def test_holms_correction():
    adjusted = holm({"a": 0.04, "b": 0.01, "c": 0.03, "d": 0.9})
    assert adjusted == pytest.approx({"a": 0.09, "b": 0.04, "c": 0.09, "d": 0.9})
