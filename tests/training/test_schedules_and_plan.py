import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum.settings.job import Recipe, Settings
from graphsum.settings.presets import resolve
from graphsum.settings.training import BatchSettings
from graphsum.training.plan import plan_epoch
from graphsum.training.schedules import learning_rate


def rates(last_step, **values):
    recipe = Recipe(**values)
    return [learning_rate(recipe, step, last_step) for step in range(1, last_step + 1)]


def test_noam_rises_to_its_peak_and_falls_with_the_root():
    found = rates(400, learning_rate=2, warmup_steps=100, hidden_size=256)
    assert [found[49], found[99], found[399]] == pytest.approx([1 / 160, 1 / 80, 1 / 160])


def test_linear_rises_and_falls_to_zero():
    found = rates(8, lr_scheduler="linear_warmup_decay", learning_rate=8, warmup_proportion=0.5)
    assert found == pytest.approx([2, 4, 6, 4, 3, 2, 1, 0])


def test_no_warm_up_gives_a_constant_rate():
    assert rates(3, warmup_steps=0) == [2.0] * 3
    assert rates(3, lr_scheduler="linear_warmup_decay", warmup_proportion=0) == [2.0] * 3


def test_a_short_timed_run_reaches_the_peak_of_noam():
    found = rates(200, max_minutes=1)
    assert np.argmax(found) + 1 == 20
    assert max(found) == pytest.approx(max(rates(9000)))
    assert rates(200, max_minutes=1, warmup_steps=10) == rates(200, warmup_steps=10)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.integers(3, 50), min_size=1), st.integers(1, 120), st.integers(1, 3), st.booleans()
)
def test_an_epoch_has_every_example_once_in_batches_that_fit(lengths, size, workers, in_tokens):
    lengths, rules = np.array(lengths), BatchSettings(batch_size=size, in_tokens=in_tokens)
    plan = plan_epoch(np.arange(len(lengths)), lengths, rules, workers, 0)
    batches = [batch for update in plan for batch in update]
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert sum(len(update) != workers for update in plan) <= 1
    for batch in batches:
        assert len(batch) == 1 or len(batch) * (lengths[batch].max() if in_tokens else 1) <= size


def test_the_plan_of_a_large_corpus_holds_a_few_numbers_for_each_example():
    count = 200_000
    indices, lengths = np.arange(count), np.full(count, 9)
    rules = BatchSettings(batch_size=1, in_tokens=False)
    tracemalloc.start()
    plan = plan_epoch(indices, lengths, rules, 1, 0)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(plan) == count
    assert held < 50 * count


def test_the_order_follows_the_seed_and_the_epoch():
    def order(epoch, **values):
        plan = plan_epoch(np.arange(50), np.full(50, 999), BatchSettings(**values), 1, epoch)
        return [int(index) for (batch,) in plan for index in batch]

    assert order(0) == order(0) != order(1)
    assert order(0) != order(0, random_seed=2)
    assert order(1, shuffle=False) == list(range(50))


@pytest.mark.parametrize("preset", ["multinews", "multinews-paper"])
def test_the_releases_presets_do_not_fill_batches_with_short_targets(preset):
    lengths = np.random.default_rng(0).integers(100, 400, 4000).clip(max=300)
    batches = {
        by_length: plan_epoch(np.arange(4000), lengths, resolve(Settings, flags), 1, 0)
        for by_length, flags in enumerate(
            [{"config": preset}, {"config": preset, "sort_by_length": True}]
        )
    }
    unsorted, ordered = (
        max(len(b) for update in plan for b in update) for plan in batches.values()
    )
    assert unsorted <= 15 < 30 < ordered
