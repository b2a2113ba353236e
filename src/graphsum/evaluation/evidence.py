"""The source sentences behind a claim, and how much of its wording they have."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from graphsum.corpus.document import Kind
from graphsum.evaluation.tokens import Tokens
from graphsum.extractive import Passage
from graphsum.settings.search import RULES_VERSION
from graphsum.text.lexicon import stop_words
from graphsum.text.porter import stem
from graphsum.text.sentences import ends_sentence
from graphsum.text.specifics import Specifics

MOST_SENTENCES = 3
WINDOW = 60  # words; a longer sentence is evidence in parts
BREVITY = 0.25  # a sentence's likeness is divided by its words to this power
ROOT_LETTERS = 5
PREMISE_WORDS = 120
MOST_CHOSEN = 4  # sentences of a premise, without their context
WHOLE_CLAIM = 0.2  # weight of the likeness to all of a claim, beside that to its words still wanted
MOST_UPDATES = 3  # later documents that are asked about a claim

_stems = Tokens.CHINESE.stems


class Evidence(NamedTuple):
    sentences: list[tuple[Passage, float]]  # the most like the claim first, each with its share
    is_copy: bool  # the claim is a whole source sentence
    absent_words: int  # words of content that no source has
    shared_pairs: float  # share of the claim's word pairs in the one sentence that has most
    lacked: list[tuple[str, str]]  # as `Specifics.lacked` gives them

    def led_by(self, decisive: Passage) -> "Evidence":
        """With a sentence that has settled the matter first, and half of the shares."""
        halved = [(passage, share / 2) for passage, share in self.sentences]
        return self._replace(sentences=[(decisive, 0.5), *halved])


class SourceIndex:
    def __init__(self, sentences: Sequence[Passage], rules_version: int = RULES_VERSION) -> None:
        self._specifics = Specifics((sentence.text for sentence in sentences), rules_version)
        self._whole = {_spelling(sentence.text) for sentence in sentences}
        self._windows = [window for sentence in sentences for window in _windows(sentence)]
        self._holders: defaultdict[object, list[int]] = defaultdict(list)
        for index, window in enumerate(self._windows):
            words = _stems(window.text)
            for unit in {*words, *pairwise(words), *_roots(window.text)}:
                self._holders[unit].append(index)

    def evidence(self, claim: str) -> Evidence:
        words = _stems(claim)
        pairs = list(pairwise(words))
        likeness = self._likeness([*words, *pairs])
        best = heapq.nlargest(MOST_SENTENCES, likeness, likeness.__getitem__)
        shared = Counter(index for pair in pairs for index in self._holders.get(pair, []))
        return Evidence(
            [(self._windows[i], likeness[i] / sum(likeness[j] for j in best)) for i in best],
            _spelling(claim) in self._whole,
            sum(word not in self._holders for word in _content(claim).intersection(words)),
            max(shared.values(), default=0) / max(len(pairs), 1),
            list(self._specifics.lacked(claim)),
        )

    def premise(self, claim: str, document: int | None = None) -> str:
        """The sentence most like the claim, those that have the rest of it, and their context."""
        wanted, pairs = _roots(claim), pairwise(_stems(claim))
        gains = likeness = self._likeness([*wanted, *pairs], document)
        chosen: list[int] = []
        while gains and len(chosen) < MOST_CHOSEN:
            merits = {index: gain + WHOLE_CLAIM * likeness[index] for index, gain in gains.items()}
            chosen.append(max(merits, key=merits.__getitem__))
            found = _roots(self._windows[chosen[-1]].text)
            wanted = [root for root in wanted if root not in found]
            gains = self._likeness(wanted, document)
        before = [index - 1 for index in chosen if self._follows(index)]
        after = [index + 1 for index in chosen[:1] if self._follows(index + 1)]
        return self._text([*chosen, *before[:1], *after, *before[1:]])

    def updates(self, claim: str, source: Passage) -> list[Passage]:
        """From later documents than that of `source`, the sentence of each most like the claim.

        The oldest comes first.
        """
        likeness = self._likeness(_roots(claim))
        found: dict[int, tuple[datetime, Passage]] = {}
        for index in sorted(likeness, key=likeness.__getitem__, reverse=True):
            window = self._windows[index]
            if source.date and window.date and window.date > source.date:
                found.setdefault(window.document, (window.date, window))
        nearest = list(found.values())[:MOST_UPDATES]
        return [window for _, window in sorted(nearest, key=itemgetter(0))]

    def _likeness(self, units: Iterable[object], document: int | None = None) -> dict[int, float]:
        """Of each window that has any of these words and word pairs. Rare ones count more."""
        likeness = defaultdict[int, float](float)
        for unit in dict.fromkeys(units):
            holders = self._holders.get(unit, [])
            for index in holders:
                if document in (None, self._windows[index].document):
                    likeness[index] += math.log(1 + len(self._windows) / len(holders))
        return {i: sum_ / max(self._windows[i].words, 1) ** BREVITY for i, sum_ in likeness.items()}

    def _follows(self, index: int) -> bool:
        """Whether there is such a window, with another of its document before it."""
        windows = self._windows
        return 0 < index < len(windows) and windows[index - 1].document == windows[index].document

    def _text(self, wanted: Sequence[int]) -> str:
        """As many windows as fit, the first wanted most, in the order of the sources."""
        kept, room = list[int](), PREMISE_WORDS
        for index in dict.fromkeys(wanted):
            if not kept or self._windows[index].words <= room:
                kept.append(index)
                room -= self._windows[index].words
        parts, heading = [], ""
        for window in map(self._windows.__getitem__, sorted(kept)):
            if window.block.kind is Kind.HEADING:
                heading = window.block.text
            elif window.heading not in ("", heading):
                heading = window.heading
                parts.append(heading)
            speaker = window.block.speaker
            is_unnamed = speaker and not window.text.startswith(speaker)
            parts.append(f"{speaker}: {window.text}" if is_unnamed else window.text)
        return " ".join(part if ends_sentence(part) else f"{part}." for part in parts if part)


def _content(text: str) -> set[str]:
    return {stem(word) for word in Tokens.CHINESE.words(text) if word not in stop_words()}


def _roots(text: str) -> list[tuple[str]]:
    """How its words of content begin: `injured` finds `injuries`. As tuples, they are no words."""
    return [(word[:ROOT_LETTERS],) for word in sorted(_content(text))]


def _spelling(text: str) -> str:
    """Without case and spaces, which tokenising changes."""
    return "".join(text.lower().split())


def _windows(sentence: Passage) -> Iterator[Passage]:
    """Itself or, if it is long, parts that overlap by half. A table's row names its columns."""
    is_row = sentence.block.kind is Kind.TABLE_ROW
    words = (sentence.block.text if is_row else sentence.text).split()
    for start in range(0, max(len(words) - WINDOW // 2, 1), WINDOW // 2):
        yield replace(sentence, text=" ".join(words[start : start + WINDOW]))
