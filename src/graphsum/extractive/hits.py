"""How many of a sentence's words and word pairs a person's summary would have too."""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from graphsum.extractive.passages import Indices, Passage, Vector, places_of
from graphsum.text.analysis import Analysis
from graphsum.text.lexicon import stop_words
from graphsum.text.sentence_kinds import PRONOUNS
from graphsum.text.units import WORD, Units, counts_in, place_in_run

PAIR_WEIGHT = 3.0  # of a pair's hit, against a word's
USUAL_WORDS = 500
# What the salience model learns, cut down to a logistic regression by scripts/fit_hits.py: each
# feature's weight in the log-odds that a summary uses a word, and that it uses a pair.
_FITS = json.loads((files("graphsum.extractive") / "hit_weights.json").read_bytes())
WEIGHTS, GRAPHRANK_WEIGHTS = _FITS["weights"], _FITS["graphrank"]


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
        self.is_pair = (self._units.first != self._units.second)[order]
        self._start = self._count.cumsum() - self._count
        self._nth = place_in_run(self._owner * len(sentences) + self._holder)  # in its sentence
        ends = np.bincount(self._holder, minlength=len(sentences)).cumsum()
        self._uses_by_sentence = np.split(self._holder.argsort(kind="stable"), ends[:-1])
        self._spent = np.zeros(len(self._keys), int)  # uses of each unit in the summary
        self._scores = np.zeros(len(order))  # of a unit's first use in the summary, its second, …

    def gains(self, indices: Indices | None = None) -> Vector:
        """Of those sentences, or of all."""
        wanted = range(len(self._sentences)) if indices is None else indices.tolist()
        groups = [self._uses_by_sentence[index] for index in wanted]
        uses, rows = np.concatenate(groups), np.arange(len(groups)).repeat(list(map(len, groups)))
        unit = self._owner[uses]
        nth = np.minimum(self._nth[uses] + self._spent[unit], self._count[unit] - 1)
        return np.bincount(rows, self._scores[self._start[unit] + nth], len(groups)).astype(float)

    def spend(self, index: int) -> None:
        np.add.at(self._spent, self._owner[self._uses_by_sentence[index]], 1)

    def expect(self, scores: Mapping[int, Sequence[float]]) -> "Hits":
        """From a salience model: by a unit's key, the score of each of its uses."""
        for key, start in zip(self._keys.tolist(), self._start.tolist(), strict=True):
            self._scores[start : start + len(scores.get(key, ()))] = scores.get(key, ())
        return self

    def estimate(
        self,
        rank: Vector,
        weights: Mapping[str, Sequence[float]] = WEIGHTS,
        fitness: Vector | None = None,
    ) -> "Hits":
        """By the regression, given each sentence's centrality and soundness."""
        if len(self._keys):
            kind, features = self.is_pair.astype(int), self.features(rank, fitness)
            odds = sum(np.take(pair, kind) * features[name] for name, pair in weights.items())
            self._scores = np.where(self.is_pair, PAIR_WEIGHT, 1) / (1 + np.exp(-odds))
        return self

    def labels(self, reference: str) -> NDArray[np.bool_]:
        """For a unit's first use, its second and so on: whether `reference` has that many."""
        return counts_in(reference, self._keys)[self._owner] > place_in_run(self._owner)

    def features(self, rank: Vector, fitness: Vector | None = None) -> dict[str, Vector]:
        """In the order of `labels`. Counts are taken as logarithms."""
        units, words = self._units, self._units.words
        first, second = units.first[self._first_use], units.second[self._first_use]
        uses = self._count[self._unit[: len(words)]]
        letters = np.fromiter(map(len, words), int)
        is_stop = np.array([word.lower() in stop_words() for word in words], float)
        document = np.array([s.document for s in self._sentences])[self._holder]
        is_new = (np.diff(document, prepend=-1) != 0) | (np.diff(self._owner, prepend=-1) != 0)
        place = places_of(self._sentences)[self._holder]
        centrality = rank * USUAL_WORDS / rank[units.sentence_of_word].sum()
        quoted = np.array([flag for s in self._sentences for flag in _are_quoted(s.analysis)])
        is_personal = np.array([word.lower() in PRONOUNS for word in words], float)
        sound = None if fitness is None else fitness[self._holder]
        of_units = {
            "intercept": np.ones(len(first)),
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
            "uses of its commoner word": np.log(np.maximum(uses[first], uses[second])),
            "uses, the early ones counting most": np.log(np.bincount(self._owner, 1 / (1 + place))),
            "documents in the cluster": np.full(len(first), np.log(len(np.unique(document)))),
            "soundness of its sentences": np.bincount(self._owner, sound) / self._count,
            "has I or you": np.maximum(is_personal[first], is_personal[second]),
        }
        of_uses = {name: values[self._owner] for name, values in of_units.items()}
        nth, stops = place_in_run(self._owner), of_uses["share of stop words"]
        return of_uses | {
            "earlier uses in the summary": np.log1p(nth),
            "is a repeat": np.sign(nth),
            "uses left, of a repeat": np.sign(nth) * np.log(self._count[self._owner] - nth),
            "earlier uses × stop words": np.log1p(nth) * stops,
            "earlier uses × uses": np.log1p(nth) * of_uses["uses in the cluster"],
            "words in the cluster × stop words": of_uses["words in the cluster"] * stops,
        }


def _are_quoted(sentence: Analysis) -> list[bool]:
    """For each word."""
    stretches = enumerate(sentence.quotations.stretches())
    return [place % 2 == 1 for place, text in stretches for _ in WORD.findall(text)]
