"""A reward for leaving the source's wording.

Once a model copies, each next word is all but certain, so a search prefers the copy to an edit
that the model finds about as likely.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from graphsum.text import Tokenizer


class _State(NamedTuple):
    pairs: frozenset[tuple[str, str]]  # the source's
    last: str = ""
    is_copying: bool = False


class EditReward:
    """Letter case and punctuation are no edits."""

    def __init__(self, weight: float, tokenizer: Tokenizer) -> None:
        self._weight, self._tokenizer = weight, tokenizer
        self._letters = cache(self._letters_of)

    def start(self, source: Iterable[Sequence[int]], passages: object = None) -> _State:
        pieces = (filter(None, map(self._letters, map(int, ids))) for ids in source)
        return _State(frozenset(pair for own in pieces for pair in pairwise(own)))

    def advance(self, state: _State, token: int) -> _State:
        piece = self._letters(token)
        return _State(state.pairs, piece, (state.last, piece) in state.pairs) if piece else state

    def adjustment(self, state: _State, token: int) -> float:
        piece = self._letters(token)
        leaves = state.is_copying and piece and (state.last, piece) not in state.pairs
        return self._weight if leaves else 0.0

    def _letters_of(self, token: int) -> str:
        if token in (self._tokenizer.start_id, self._tokenizer.end_id, self._tokenizer.break_id):
            return ""
        return "".join(filter(str.isalnum, self._tokenizer.decode([token]))).lower()
