"""Typed edges between sentences of different documents: says the same, conflicts, changes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING, Literal

import numpy as np

from graphsum.extractive.disagreements import (
    Given,
    figures_conflict,
    phrase_of,
    rival_figures,
    settings_differ,
)
from graphsum.extractive.gists import Gist
from graphsum.extractive.passages import Passage
from graphsum.graphs.vectors import tf_idf
from graphsum.text.analysis import Analysis
from graphsum.text.cues import opens_with_link
from graphsum.text.terms import coverage
from graphsum.text.units import place_in_run

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Judge = Callable[[Sequence[tuple[str, str]]], Sequence[Literal["same", "contradicts", ""]]]

BUCKET = 60  # uses of a term that meet each other: this keeps the time linear
NEIGHBOURS = 12
MOST_JUDGED = 48  # pairs
SHORT = 18  # words
MOST_LISTED = 10  # disagreements, and sentences in one
# Cosines, set by reading.
JUDGED = 0.2
ALIKE = 0.3
CONFLICTING = 0.35
OPINION = 0.12  # share of sentences in the first person, and of verdicts, in reviews
ONE_MATTER = 0.5, 0.75  # share of the shorter's terms in a judged pair; more, if one is a row
SAME_SHARE = 0.6  # of a sentence's terms that another must have, to be cited for it


class Links:
    """Of one story. `ranks` orders its documents in time, where that is known."""

    def __init__(
        self, sentences: Sequence[Passage], ranks: Sequence[int | None], judge: Judge | None = None
    ) -> None:
        self.sentences, self.gists = sentences, list(map(Gist, sentences))
        self.ranks = [ranks[sentence.document] for sentence in sentences]
        self._documents = np.array([sentence.document for sentence in sentences])
        self.near = cache(self._near)
        self._verdicts = self._judged(judge) if judge else {}

    def is_before(self, index: int, other: int) -> bool:
        early, late = self.ranks[index], self.ranks[other]
        return early is not None and late is not None and early < late

    def verdict(self, index: int, other: int) -> str:
        """The judge's, if it was asked."""
        return self._verdicts.get((min(index, other), max(index, other)), "")

    def echoes(self, index: int) -> list[int]:
        """In each other document that makes its point, the sentence that does."""
        same = [other for other in self.near(index) if self._says_same(index, other)]
        return sorted({self.sentences[other].document: other for other in same[::-1]}.values())

    def answers_to(self, index: int) -> list[int]:
        """One of these must be told with it: the sides that conflict with it, or its rebuttals."""
        return self._conflicts.get(index) or self._rebuttals(index)

    def is_disputed(self, index: int) -> bool:
        return index in self._conflicts

    def disagreements(self) -> list[tuple[Passage, ...]]:
        """Each has a sentence for each version."""
        entries, listed = [], set[int]()
        for index in sorted(self._conflicts):
            if index not in listed and listed.isdisjoint(self._conflicts[index]):
                sides = [index]
                for other in self._conflicts[index]:
                    if all(other in self._conflicts[side] for side in sides):
                        sides.append(other)
                listed.update([index], self._conflicts[index])
                entries.append(tuple(self.sentences[side] for side in sorted(sides[:MOST_LISTED])))
        return entries[:MOST_LISTED]

    @cached_property
    def is_opinion(self) -> bool:
        """Several writers judge a thing by their own experience, as reviewers do."""
        personal = [gist for gist in self.gists if "writer" in gist.cues]
        judging = sum(g.is_verdict - bool(g.cues & {"future", "report"}) for g in self.gists)
        writers = len({gist.sentence.document for gist in personal})
        is_shared = 2 * writers > len(set(self._documents.tolist())) > 2
        return is_shared and min(len(personal), judging) > OPINION * len(self.gists)

    @cached_property
    def _cosines(self) -> "csr_array":
        vectors = tf_idf([gist.features * gist.is_statement for gist in self.gists], 1.0).tocsc()
        terms = np.repeat(np.arange(vectors.shape[1]), np.diff(vectors.indptr))
        starts = np.append(np.flatnonzero(place_in_run(terms) % BUCKET == 0), len(terms))
        shape = len(self.gists), len(starts) - 1
        apart = type(vectors)((vectors.data, vectors.indices, starts), shape=shape).tocsr()
        return apart @ apart.T

    def _near(self, index: int) -> dict[int, float]:
        """The likest sentences of other documents, the likest first, with their cosines."""
        row = slice(*self._cosines.indptr[index : index + 2])
        others, cosines = self._cosines.indices[row], self._cosines.data[row]
        elsewhere = np.flatnonzero(self._documents[others] != self._documents[index])
        best = elsewhere[np.lexsort((others[elsewhere], -cosines[elsewhere]))[:NEIGHBOURS]]
        return dict(zip(others[best].tolist(), cosines[best].tolist(), strict=True))

    def _says_same(self, index: int, other: int) -> bool:
        ours, theirs = self.gists[index], self.gists[other]
        if verdict := self.verdict(index, other):
            return verdict == "same"
        cosine = self.near(index)[other]
        if self.is_opinion and not ours.opposes(theirs):
            names = ours.sentence.analysis.inner_capitals
            shared = (ours.meanings & theirs.meanings) - Analysis(" ".join(names)).term_set
            return len(shared) > 1 and (cosine >= ALIKE or not shared.isdisjoint(ours.concepts))
        if cosine < ALIKE or ours.opposes(theirs):
            return False
        is_covered = coverage(ours.meanings, theirs.meanings) >= SAME_SHARE
        return is_covered and not (ours.differs_from(theirs) or self._is_news_to(index, other))

    def _is_news_to(self, index: int, other: int) -> bool:
        """Over time, one other word may be the change."""
        return (
            self._is_timed(index, other) and not self.gists[index].terms <= self.gists[other].terms
        )

    def _rebuttals(self, index: int) -> list[int]:
        if self.gists[index].cues & {"denial", "negation"}:
            return []
        following = range(len(self.gists))[index + 1 : index + 2]
        own = [i for i in following if self._documents[i] == self._documents[index]]
        alike = [
            i for i, c in self.near(index).items() if c >= ALIKE and not self._is_timed(index, i)
        ]
        alike = [i for i in alike if not opens_with_link(self.sentences[i].text)]
        return [other for other in (*own, *alike) if self.gists[other].is_denial]

    def _is_timed(self, index: int, other: int) -> bool:
        return self.is_before(index, other) or self.is_before(other, index)

    @cached_property
    def _conflicts(self) -> dict[int, list[int]]:
        """A value that changed over time is none."""
        conflicts = defaultdict(set)
        judged = filter(self._is_plain_conflict, self._verdicts)
        for index, other in (*judged, *self._differing_figures()):
            if not self._is_timed(index, other) and self.verdict(index, other) != "same":
                conflicts[index].add(other)
                conflicts[other].add(index)
        return {index: sorted(others) for index, others in conflicts.items()}

    def _is_plain_conflict(self, pair: tuple[int, int]) -> bool:
        """Long sentences seem to contradict each other whenever their details differ."""
        if self._verdicts[pair] != "contradicts" or self._cosines[pair] < CONFLICTING:
            return False
        ours, theirs = (self.gists[index] for index in pair)
        is_short = max(ours.sentence.words, theirs.sentence.words) <= SHORT
        asks = "?" in ours.sentence.text + theirs.sentence.text
        return ours.differs_from(theirs) or (
            is_short and not (asks or settings_differ(ours, theirs))
        )

    @cached_property
    def _given(self) -> Given:
        given = defaultdict[int, set[tuple[str, float]]](set)
        for gist in self.gists:
            given[gist.sentence.document].update((f.unit, f.low) for f in gist.figures)
        return given

    def _differing_figures(self) -> Iterator[tuple[int, int]]:
        for index, ours in enumerate(self.gists):
            for other, cosine in self.near(index).items() if ours.figures else ():
                if figures_conflict(ours, self.gists[other], cosine, self._given):
                    yield index, other

    def _rival_phrases(self) -> Iterator[tuple[tuple[int, int], tuple[str, str]]]:
        for index, ours in enumerate(self.gists):
            for other, cosine in self.near(index).items() if ours.figures else ():
                if index < other and cosine >= ALIKE:
                    theirs = self.gists[other]
                    for a, b in rival_figures(ours, theirs, self._given):
                        yield (index, other), (phrase_of(a, ours), phrase_of(b, theirs))

    def _judged(self, judge: Judge) -> dict[tuple[int, int], str]:
        """The likest pairs are asked about, and sooner if their values differ."""
        priority = {
            (min(index, other), max(index, other)): cosine
            + ALIKE * (ours.differs_from(self.gists[other]) or ours.opposes(self.gists[other]))
            for index, ours in enumerate(self.gists)
            for other, cosine in self.near(index).items()
            if cosine >= JUDGED and _are_of_one_matter(ours, self.gists[other])
        }
        pairs = sorted(priority, key=lambda pair: -priority[pair])[:MOST_JUDGED]
        texts = [(self.sentences[a].text, self.sentences[b].text) for a, b in pairs]
        verdicts: dict[tuple[int, int], str] = dict(zip(pairs, judge(texts), strict=True))
        rivals = list(islice(self._rival_phrases(), MOST_JUDGED))
        on_figures = zip(rivals, judge([phrases for _, phrases in rivals]), strict=True)
        return verdicts | {pair: it for (pair, _), it in on_figures if it == "contradicts"}


def _are_of_one_matter(ours: Gist, theirs: Gist) -> bool:
    """A judge takes two sentences to be of one event, so unrelated ones seem to contradict."""
    shorter, longer = sorted((ours.meanings, theirs.meanings), key=len)
    has_row = bool(ours.sentence.block.cells or theirs.sentence.block.cells)
    is_shared = len(shorter & longer) > 1 and coverage(shorter, longer) >= ONE_MATTER[has_row]
    return is_shared and ours.sentence.text != theirs.sentence.text
