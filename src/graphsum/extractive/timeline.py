"""A story whose documents have different dates: what changed, and what that leaves out of date."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from importlib.resources import files
from itertools import chain

import numpy as np

from graphsum.extractive.centrality import centrality
from graphsum.extractive.gists import Gist
from graphsum.extractive.links import Links
from graphsum.extractive.passages import Vector, places_of
from graphsum.text.concepts import concepts_in

# Each feature's weight in the log-odds that a sentence changes what an earlier document said.
# scripts/fit_changes.py fits them.
WEIGHTS = json.loads((files("graphsum.extractive") / "change_weights.json").read_bytes())["weights"]

# Set by reading.
OTHER_VALUE = 0.2  # added to the cosine of two plans whose values differ; half as much otherwise
SUPERSEDES = 0.36  # such a cosine, from which a change leaves the earlier sentence out
AGE = 0.5  # what is left of a score for each tenfold of later documents
PLAN = 0.3  # what is left of the score of an old plan, and of a courtesy
BACKGROUND = 0.25  # the score of the oldest document's best sentence
DOUBTFUL = 0.12  # a tie times the chance of a change, from which that document's sentence goes
ASIDE_COSINE = 0.2  # what no sentence of a document on a side matter reaches
ASIDE_SHARE = 0.2  # likewise, the share of its terms that other documents have

_TURNS = frozenset({"cancel", "delay", "restore", "approve", "reject"})


class Timeline:
    def __init__(self, links: Links) -> None:
        self._links, self._gists = links, links.gists
        self._oldest = min(rank for rank in links.ranks if rank is not None)
        self.is_update = np.array([rank not in (None, self._oldest) for rank in links.ranks])

    @cached_property
    def changes(self) -> Vector:
        """The chance that each sentence changes the state."""
        odds = sum(WEIGHTS[name] * values for name, values in self.features().items())
        return np.asarray(self.is_update / (1 + np.exp(-odds)))

    def successors(self, index: int) -> Iterator[tuple[int, float]]:
        """The later sentences that may be about its matter, and how likely that is."""
        for other, cosine in self._links.near(index).items():
            if self._links.is_before(index, other) and self._gists[other].is_statement:
                yield other, self._tie(index, other, cosine)

    @cached_property
    def superseded(self) -> frozenset[int]:
        return frozenset(filter(self._is_superseded, range(len(self._gists))))

    def scores(self) -> Vector:
        """Changes, the later the better; then the background that seems still to hold."""
        links, count = self._links, len(self._gists)
        doubt = [
            max((tie * self.changes[other] for other, tie in self.successors(index)), default=0)
            for index in range(count)
        ]
        background = np.sqrt(self._centrality) / (1 + self._places) ** 0.7
        background *= [PLAN if "future" in gist.cues else 1 for gist in self._gists]
        background *= BACKGROUND * (1 - np.array(doubt) / DOUBTFUL).clip(PLAN * (self._places == 0))
        ranks = np.array([self._oldest if rank is None else rank for rank in links.ranks])
        order = np.unique(-ranks, return_inverse=True)[1]
        scores = np.where(self.is_update, self.changes + background / 4, background)
        scores *= [PLAN if "courtesy" in g.cues and not g.values else 1 for g in self._gists]
        return np.asarray(scores * AGE ** np.log10(1 + order))

    def asides(self) -> set[int]:
        """The later documents that have little to do with the rest, and no value or decision."""
        meanings, kept = defaultdict[int, set[str]](set), set()
        for index, gist in enumerate(self._gists):
            meanings[gist.sentence.document] |= gist.terms if gist.is_statement else set()
            has_value = gist.values.keys() & {"date", "money", "%"} or _has_large_figure(gist)
            is_tied = max(self._links.near(index).values(), default=0) >= ASIDE_COSINE
            is_news = gist.is_statement and (has_value or is_tied or gist.concepts & _TURNS)
            if is_news or not self.is_update[index]:
                kept.add(gist.sentence.document)
        holders = Counter(chain(*meanings.values()))
        return {
            document
            for document, own in meanings.items()
            if document not in kept and sum(holders[m] > 1 for m in own) < ASIDE_SHARE * len(own)
        }

    def features(self) -> dict[str, Vector]:
        links, gists = self._links, self._gists
        earlier = [
            {other: c for other, c in links.near(index).items() if links.is_before(other, index)}
            for index in range(len(gists))
        ]
        firsts = self._first_ranks()
        ranks = [rank or 0 for rank in links.ranks]

        def has_new(kinds: tuple[str, ...]) -> list[bool]:
            """A value that no earlier document has, though one has another of its kind."""
            return [
                any(
                    firsts[kind, None] < rank <= firsts[kind, value]
                    for kind in gist.values.keys() & kinds
                    for value in gist.values[kind]
                )
                for gist, rank in zip(gists, ranks, strict=True)
            ]

        features = {
            "intercept": [1] * len(gists),
            "likeness to an earlier sentence": [
                3 * max(near.values(), default=0) for near in earlier
            ],
            "likeness to one with another value": [
                3
                * max(
                    (c for other, c in near.items() if gist.differs_from(gists[other])), default=0
                )
                for gist, near in zip(gists, earlier, strict=True)
            ],
            "centrality": self._centrality,
            "a new sum or share": has_new(("money", "%")),
            "a new date": has_new(("date",)),
            "a large figure": list(map(_has_large_figure, gists)),
            "a name": [bool(s.analysis.inner_capitals) for s in links.sentences],
            "a cause": ["cause" in gist.concepts for gist in gists],
            "a row of tasks": [
                bool(
                    concepts_in(" ".join(cell.column for cell in s.block.cells))
                    & {"action", "lead"}
                )
                for s in links.sentences
            ],
            "sentences before it": np.log1p(self._places),
        } | {
            f"a cue of {cue}": [cue in gist.cues for gist in gists]
            for cue in ("change", "future", "decision")
        }
        return {name: np.array(values, float) for name, values in features.items()}

    @cached_property
    def _places(self) -> Vector:
        """How many statements stand before each in its document."""
        counts = np.cumsum([0, *(gist.is_statement for gist in self._gists)])
        indices = np.arange(len(self._gists))
        return np.asarray(counts[indices] - counts[indices - places_of(self._links.sentences)])

    @cached_property
    def _centrality(self) -> Vector:
        rank = centrality(self._links.sentences)
        return rank / rank.max()

    def _first_ranks(self) -> dict[tuple[str, float | None], int]:
        """When each value was first given, and under None, any of its kind."""
        firsts: dict[tuple[str, float | None], int] = {}
        for gist, rank in zip(self._gists, self._links.ranks, strict=True):
            for key in ((k, v) for k, values in gist.values.items() for v in (None, *values)):
                firsts[key] = min(firsts.get(key, rank or 0), rank or 0)
        return firsts

    def _tie(self, index: int, other: int, cosine: float) -> float:
        old, new = self._gists[index], self._gists[other]
        return (
            cosine
            + OTHER_VALUE * old.differs_from(new) * (1 + ("future" in old.cues & new.cues)) / 2
        )

    def _is_superseded(self, index: int) -> bool:
        old = self._gists[index]
        for other, tie in self.successors(index):
            new, verdict = self._gists[other], self._links.verdict(index, other)
            is_changed = old.differs_from(new) or old.opposes(new) or "denial" in new.cues
            is_sure = tie >= SUPERSEDES and self.changes[other] > self.changes[index]
            if verdict == "contradicts" or (is_changed and is_sure and not verdict):
                return True
        return False


def _has_large_figure(gist: Gist) -> bool:
    return any(figure.low > 12 for figure in gist.figures)
