"""A reward for the ROUGE hits that a salience model expects of each word."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from graphsum.extractive import Passage
from graphsum.extractive.salience import Expectations, SalienceModel
from graphsum.search.constraints import Chunk, Speller
from graphsum.text import Tokenizer
from graphsum.text.units import WORD, pair_key, word_key

WORD_COST = 0.8  # expected hits under which a word is not worth its place


class _State(NamedTuple):
    expected: Expectations
    used: Mapping[int, int]  # by the text before the chunk
    last: int = 0  # the key of that text's last word
    chunk: Chunk = ()
    credit: float = 0.0  # given for the chunk so far, as if it were whole


class SalienceReward:
    def __init__(self, model: SalienceModel, weight: float, tokenizer: Tokenizer) -> None:
        self._model, self._weight, self._speller = model, weight, Speller(tokenizer)

    def start(self, source: Iterable[Any], passages: Sequence[Passage] = ()) -> _State:
        return _State(self._model.expectations(passages), {})

    def advance(self, state: _State, token: int) -> _State:
        closed, chunk = self._speller.advance(state.chunk, token)
        _, more, last = _gain(state, closed)
        state = _State(state.expected, {**state.used, **more} if more else state.used, last, chunk)
        return state._replace(credit=_gain(state, self._speller.text(chunk))[0])

    def adjustment(self, state: _State, token: int) -> float:
        closed, chunk = self._speller.advance(state.chunk, token)
        gain, _, _ = _gain(state, f"{closed} {self._speller.text(chunk)}")
        return self._weight * (gain - state.credit)


def _gain(state: _State, text: str) -> tuple[float, dict[int, int], int]:
    """What writing `text` is worth, the uses of its units after that, and its last word."""
    gain, used, last = 0.0, dict[int, int](), state.last
    for word in map(word_key, WORD.findall(text)):
        for unit in (word, pair_key(last, word)):
            if worth := state.expected.get(unit):
                earlier = used.get(unit) or state.used.get(unit, 0)
                gain += worth[earlier] if earlier < len(worth) else 0
                used[unit] = earlier + 1
        gain, last = gain - WORD_COST, word
    return gain, used, last
