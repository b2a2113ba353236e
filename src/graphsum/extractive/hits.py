"""How many of a sentence's words and word pairs a person's summary would have too."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from graphsum.extractive.pagerank import Vector
from graphsum.extractive.passages import Passage, places_of
from graphsum.text.terms import stop_words
from graphsum.text.units import WORD, Units, place_in_run

PAIR_WEIGHT = 3.0  # of a pair's hit, against a word's
USUAL_WORDS = 500
# What the salience model learns, cut down to a logistic regression on validation clusters: the
# weight of each sign in the log-odds that a summary uses a word, and that it uses a pair.
LOG_ODDS = {
    "at all": (-0.78, -1.18),
    "uses in the cluster": (0.67, 0.89),
    "uses of its rarer word": (0.67, 0.2),
    "documents with it": (0.26, 0.51),
    "centrality of its sentences": (0.22, 0.19),
    "sentences before its first use": (-0.13, -0.23),
    "words in the cluster": (-0.97, -0.45),
    "letters": (-0.22, -0.33),
    "share of stop words": (0.34, -0.24),
    "share of uses in quotations": (0.66, 1.21),
    "earlier uses in the summary": (-2.49, -3.24),
}

_WORD_OR_QUOTE = re.compile(f'{WORD.pattern}|["“”]')


class Hits:
    """What each sentence would add to a summary, as the summary grows."""

    def __init__(self, sentences: Sequence[Passage]) -> None:
        self._sentences, self._units = sentences, Units.of([s.text for s in sentences])
        self._keys, self._first_use, self._unit, self._count = np.unique(
            self._units.keys, return_index=True, return_inverse=True, return_counts=True
        )
        self._sentence = self._units.sentence_of_word[self._units.first]
        # Every array over uses is ordered by unit, and then by place in the text.
        order = self._unit.argsort(kind="stable")
        self._owner, self._holder = self._unit[order], self._sentence[order]
        self._start = self._count.cumsum() - self._count
        self._next = self._start[self._owner] + place_in_run(
            self._owner * len(sentences) + self._holder
        )
        self._worth = np.zeros(len(order))  # of a unit's first use in the summary, its second, …

    def gains(self) -> Vector:
        gains = np.bincount(self._holder, self._worth[self._next], len(self._sentences))
        return gains.astype(np.float64)

    def spend(self, index: int) -> None:
        used = np.bincount(self._owner[self._holder == index], minlength=len(self._keys))
        last = (self._start + self._count - 1)[self._owner]
        self._next = np.minimum(self._next + used[self._owner], last)

    def expect(self, worth: Mapping[int, Sequence[float]]) -> "Hits":
        """From a salience model: by a unit's key, the worth of each of its uses."""
        for key, start in zip(self._keys.tolist(), self._start.tolist(), strict=True):
            self._worth[start : start + len(worth.get(key, ()))] = worth.get(key, ())
        return self

    def estimate(self, rank: Vector) -> "Hits":
        """By `LOG_ODDS`, given each sentence's centrality."""
        if len(self._keys):
            is_pair = (self._units.first != self._units.second)[self._first_use].astype(int)
            weights = {name: np.array(both)[is_pair] for name, both in LOG_ODDS.items()}
            odds = np.sum([weights[name] * sign for name, sign in self._signs(rank).items()], 0)
            earlier = np.log1p(place_in_run(self._owner))
            odds = odds[self._owner] + weights["earlier uses in the summary"][self._owner] * earlier
            self._worth = np.where(is_pair, PAIR_WEIGHT, 1)[self._owner] / (1 + np.exp(-odds))
        return self

    def _signs(self, rank: Vector) -> dict[str, Vector]:
        """Of each unit. Counts are taken as logarithms."""
        units, words = self._units, self._units.words
        first, second = units.first[self._first_use], units.second[self._first_use]
        uses = self._count[self._unit[: len(words)]]
        letters = np.fromiter(map(len, words), int)
        is_stop = np.array([word.lower() in stop_words() for word in words], float)
        document = np.array([s.document for s in self._sentences])[self._holder]
        is_new = (np.diff(document, prepend=-1) != 0) | (np.diff(self._owner, prepend=-1) != 0)
        place = places_of(self._sentences)[self._holder]
        centrality = rank * USUAL_WORDS / rank[units.sentence_of_word].sum()
        quoted = np.array([flag for s in self._sentences for flag in _are_quoted(s.text)])
        return {
            "at all": np.ones(len(first)),
            "uses in the cluster": np.log(self._count),
            "uses of its rarer word": np.log(np.minimum(uses[first], uses[second])),
            "documents with it": np.log(np.bincount(self._owner, is_new)),
            "centrality of its sentences": np.log(
                np.bincount(self._owner, centrality[self._holder]) + 1e-9
            ),
            "sentences before its first use": np.log1p(np.minimum.reduceat(place, self._start)),
            "words in the cluster": np.full(len(first), np.log(len(words) / USUAL_WORDS)),
            "letters": np.log(letters[first] + letters[second]),
            "share of stop words": (is_stop[first] + is_stop[second]) / 2,
            "share of uses in quotations": np.bincount(self._unit, quoted[units.first])
            / self._count,
        }


def _are_quoted(sentence: str) -> list[bool]:
    """For each word."""
    flags, inside = [], False
    for part in _WORD_OR_QUOTE.findall(sentence):
        if part in '"“”':
            inside = not inside
        else:
            flags.append(inside)
    return flags
