"""The source sentences behind a claim, and how much of its wording they have."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from graphsum.evaluation.tokens import Tokens
from graphsum.extractive import Passage
from graphsum.settings.search import RULES_VERSION
from graphsum.text.lexicon import stop_words
from graphsum.text.porter import stem
from graphsum.text.specifics import Specifics

MOST_SENTENCES = 3
WINDOW = 60  # words; the entailment model knows only short premises
BREVITY = 0.25  # a sentence's likeness is divided by its words to this power

_stems = Tokens.CHINESE.stems


class Evidence(NamedTuple):
    sentences: list[tuple[Passage, float]]  # the most like the claim first, each with its share
    is_copy: bool  # the claim is a whole source sentence
    absent_words: int  # words of content that no source has
    shared_pairs: float  # share of the claim's word pairs in the one sentence that has most
    lacked: list[tuple[str, str]]  # as `Specifics.lacked` gives them


class SourceIndex:
    def __init__(self, sentences: Sequence[Passage], rules_version: int = RULES_VERSION) -> None:
        self._specifics = Specifics((sentence.text for sentence in sentences), rules_version)
        self._whole = {_spelling(sentence.text) for sentence in sentences}
        self._windows = [window for sentence in sentences for window in _windows(sentence)]
        self._holders: defaultdict[object, list[int]] = defaultdict(list)
        for index, window in enumerate(self._windows):
            words = _stems(window.text)
            for unit in {*words, *pairwise(words)}:
                self._holders[unit].append(index)

    def evidence(self, claim: str) -> Evidence:
        words = _stems(claim)
        pairs, likeness = list(pairwise(words)), defaultdict[int, float](float)
        for unit in dict.fromkeys([*words, *pairs]):
            holders = self._holders.get(unit, [])
            for index in holders:
                likeness[index] += math.log(1 + len(self._windows) / len(holders))
        for index in likeness:
            likeness[index] /= max(self._windows[index].words, 1) ** BREVITY
        best = heapq.nlargest(MOST_SENTENCES, likeness, likeness.__getitem__)
        shared = Counter(index for pair in pairs for index in self._holders.get(pair, []))
        content = {stem(word) for word in Tokens.CHINESE.words(claim) if word not in stop_words()}
        return Evidence(
            [(self._windows[i], likeness[i] / sum(likeness[j] for j in best)) for i in best],
            _spelling(claim) in self._whole,
            sum(word not in self._holders for word in content.intersection(words)),
            max(shared.values(), default=0) / max(len(pairs), 1),
            list(self._specifics.lacked(claim)),
        )


def _spelling(text: str) -> str:
    """Without case and spaces, which tokenising changes."""
    return "".join(text.lower().split())


def _windows(sentence: Passage) -> Iterator[Passage]:
    """Itself or, if it is long, parts that overlap by half."""
    words = sentence.text.split()
    for start in range(0, max(len(words) - WINDOW // 2, 1), WINDOW // 2):
        yield replace(sentence, text=" ".join(words[start : start + WINDOW]))
