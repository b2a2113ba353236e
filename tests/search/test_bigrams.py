from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum.search.bigrams import BigramReward

ids = st.lists(st.integers(0, 3), max_size=12)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(ids, max_size=3), ids)
def test_the_rewards_add_up_to_the_bigram_f1(source, summary):
    rule, total = BigramReward(300), 0.0
    state = rule.advance(rule.start(source), 9)
    for token in summary:
        total += rule.adjustment(state, token)
        state = rule.advance(state, token)
    wanted = Counter(bigram for own in source for bigram in pairwise(own))
    written = Counter(pairwise([9, *summary]))
    f1 = 2 * (wanted & written).total() / (wanted.total() + written.total() or 1)
    assert total == pytest.approx(300 * f1, abs=1e-6)
