"""Tan et al.'s reward: a token gains by how much it raises the bigram overlap with the source."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

Bigram = tuple[int, int]


class BigramState(NamedTuple):
    wanted: Counter[Bigram]  # the source's; never changed
    size: int  # of `wanted`
    hits: tuple[Bigram, ...] = ()
    written: int = 0
    last: int | None = None

    def f1(self, more_hits: int = 0, more_written: int = 0) -> float:
        return 2 * (len(self.hits) + more_hits) / (self.size + self.written + more_written or 1)

    def is_hit(self, token: int) -> bool:
        wanted = self.last is not None and self.wanted.get((self.last, token), 0)
        return bool(wanted) and self.hits.count((self.last, token)) < wanted


class BigramReward:
    """γ · (ref(Y + w, s) − ref(Y, s)), where ref is the F1 of bigrams of ids."""

    def __init__(self, weight: float) -> None:
        self.weight = weight

    def start(self, source: Iterable[Sequence[int]], passages: object = None) -> BigramState:
        wanted = Counter(bigram for ids in source for bigram in pairwise(map(int, ids)))
        return BigramState(wanted, wanted.total())

    def advance(self, state: BigramState, token: int) -> BigramState:
        if state.last is None:
            return state._replace(last=token)
        hits = (*state.hits, (state.last, token)) if state.is_hit(token) else state.hits
        return BigramState(state.wanted, state.size, hits, state.written + 1, token)

    def adjustment(self, state: BigramState, token: int) -> float:
        return self.weight * (state.f1(state.is_hit(token), 1) - state.f1())
