"""A story whose documents have different dates: what changed, and what that leaves out of date."""

import json
from collections import Counter, defaultdict
from functools import cached_property
from importlib.resources import files
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from graphsum.extractive.centrality import centrality
from graphsum.extractive.gists import Gist
from graphsum.extractive.links import Links
from graphsum.extractive.passages import Indices, Vector, places_of
from graphsum.graphs.vectors import tf_idf
from graphsum.text.concepts import concepts_in

Features = dict[str, ArrayLike]

# By model, each feature's weight in its log-odds. scripts/fit_changes.py fits them.
WEIGHTS = json.loads((files("graphsum.extractive") / "change_weights.json").read_bytes())["weights"]

# Set by reading.
NEWEST = 30  # statements that every earlier one is compared with, besides those that are like it
SUPERSEDED = 0.6  # the chance of having been changed, from which a sentence is left out
DOUBTFUL = 0.3  # likewise, for what is only background
POSSIBLE = 0.1  # and for what would be told beside the sentence that may have changed it
JUDGED = 20  # odds that are added where the entailment model finds a contradiction
AGE = 0.5  # what is left of a score for each tenfold of later documents
PLAN = 0.3  # what is left of the score of an old plan, and of a courtesy
BACKGROUND = 0.25  # the score of the oldest document's best sentence
ASIDE_COSINE = 0.2  # what no sentence of a document on a side matter reaches
ASIDE_SHARE = 0.2  # likewise, the share of its terms that other documents have

_TURNS = frozenset({"cancel", "delay", "restore", "approve", "reject"})


def log_odds(model: str, features: Features) -> Vector:
    terms = (WEIGHTS[model][name] * np.asarray(values) for name, values in features.items())
    return np.asarray(sum(terms), float)


class Timeline:
    def __init__(self, links: Links) -> None:
        self._links, self._gists = links, links.gists
        oldest = min(rank for rank in links.ranks if rank is not None)
        self._ranks = np.array([oldest if rank is None else rank for rank in links.ranks])
        self.is_update = self._ranks > oldest
        self.ages = np.unique(-self._ranks, return_inverse=True)[1]  # 0 for the newest

    @cached_property
    def pairs(self) -> tuple[Indices, Indices]:
        """Statements, and the later ones that might change them."""
        links, stated = self._links, {i for i, gist in enumerate(self._gists) if gist.is_statement}
        newest = sorted(stated, key=lambda index: (self.ages[index], index))[:NEWEST]
        pairs = [
            (old, new)
            for old in sorted(stated)
            for new in sorted({*newest, *links.near(old), *(i + 1 for i in links.near(old))})
            if new in stated and links.is_before(old, new)
        ]
        olds, news = np.array(pairs, np.intp).reshape(-1, 2).T
        return olds, news

    @cached_property
    def ties(self) -> Vector:
        """For each pair, the chance that the later is the one that changes the earlier."""
        (olds, news), odds = self.pairs, np.exp(log_odds("ties", self.tie_features()))
        verdicts = np.array(list(map(self._links.verdict, olds.tolist(), news.tolist())), str)
        odds = np.select([verdicts == "contradicts", verdicts == "same"], [odds + JUDGED, 0], odds)
        return np.asarray(odds / (1 + self._sums(olds, odds))[olds])

    @cached_property
    def outdated(self) -> Vector:
        """The chance that each sentence has been changed."""
        return self._sums(self.pairs[0], self.ties)

    @cached_property
    def changes(self) -> Vector:
        """The chance that each sentence changes the state."""
        odds = log_odds("changes", self.change_features())
        return np.asarray(self.is_update / (1 + np.exp(-odds)))

    @cached_property
    def superseded(self) -> frozenset[int]:
        return frozenset(np.flatnonzero(self.outdated >= SUPERSEDED).tolist())

    def changed_by(self, index: int) -> Indices:
        olds, news = self.pairs
        return olds[(news == index) & (self.ties >= POSSIBLE)]

    def passed_on(self, amounts: Vector) -> Vector:
        """What each sentence gets, if all give their amounts to those that change them."""
        return self._sums(self.pairs[1], amounts[self.pairs[0]] * self.ties)

    def scores(self) -> Vector:
        """Changes, the later the better; then the background that seems still to hold."""
        background = np.sqrt(self._centrality) / (1 + self._places) ** 0.7
        background *= [PLAN if "future" in gist.cues else 1 for gist in self._gists]
        background *= BACKGROUND * (1 - self.outdated / DOUBTFUL).clip(0)
        scores = np.where(self.is_update, self.changes + background / 4, background)
        scores *= [PLAN if "courtesy" in g.cues and not g.values else 1 for g in self._gists]
        return np.asarray(scores * (1 - self.outdated) * AGE ** np.log10(1 + self.ages))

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

    def tie_features(self) -> Features:
        gists, (olds, news), traits = self._gists, self.pairs, self._traits
        pairs = [(gists[old], gists[new]) for old, new in zip(olds, news, strict=True)]
        # An update often names the old state first: "Ann has left. Bo takes over."
        before = news - (self._places[news] > 0)
        terms, topics, names = (
            tf_idf([sorted(getattr(gist, part)) for gist in gists], 0.1)
            for part in ("terms", "topics", "names")
        )
        alike = {
            name: np.sqrt(vectors[olds].multiply(vectors[others]).sum(axis=1))
            for name, vectors, others in (
                ("words", terms, news),
                ("topics", topics, news),
                ("words before the later", terms, before),
                ("names before the later", names, before),
            )
        }
        likeness, best = alike["words"] + alike["topics"] / 2, np.zeros(len(gists))
        np.maximum.at(best, news, likeness)
        features: Features = {
            **alike,
            "intercept": np.ones(len(olds)),
            "rivals": np.log(np.bincount(olds)[olds]),
            "a likelier earlier sentence": best[news] - likeness,
            "another figure of its size": [_has_other_figure(*pair) for pair in pairs],
            "a kind of value is gone": [bool(o.values.keys() - n.values.keys()) for o, n in pairs],
            "another name": [bool(o.names - n.names and n.names - o.names) for o, n in pairs],
            "another date": [_has_other_date(*pair) for pair in pairs],
            "a leader in both": traits["a leader"][olds] * traits["a leader"][news],
        }
        for name, values in traits.items():
            features[f"{name} in the earlier"] = values[olds]
            features[f"{name} in the later"] = values[news]
        return features

    def change_features(self) -> Features:
        return {
            **self._traits,
            "intercept": np.ones(len(self._gists)),
            "what it changes": np.sqrt(self.passed_on(np.ones(len(self._gists)))),
            "centrality": self._centrality,
        }

    @cached_property
    def _traits(self) -> dict[str, Vector]:
        rows = list(map(_traits, self._gists))
        traits = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
        return traits | {"sentences before it": np.log1p(self._places)}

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

    def _sums(self, indices: Indices, amounts: Vector) -> Vector:
        return np.bincount(indices, amounts, len(self._gists)).astype(float)


def _traits(gist: Gist) -> dict[str, bool]:
    columns = " ".join(cell.column for cell in gist.sentence.block.cells)
    cues = "change", "future", "guess", "passing", "negation"
    return {
        "a date": "date" in gist.values,
        "a sum": "money" in gist.values,
        "a large figure": _has_large_figure(gist),
        "a name": bool(gist.names),
        "a cause": "cause" in gist.topics,
        "a leader": "lead" in gist.topics,
        "a row of tasks": bool(concepts_in(columns) & {"action", "lead"}),
    } | {f"a cue of {cue}": cue in gist.cues for cue in cues}


def _has_large_figure(gist: Gist) -> bool:
    return any(figure.low > 12 for figure in gist.figures)


def _has_other_date(old: Gist, new: Gist) -> bool:
    return "date" in old.values and not new.values.get("date", set()) <= old.values["date"]


def _has_other_figure(old: Gist, new: Gist) -> bool:
    return any(
        a.unit == b.unit and a.low != b.low and max(a.low, b.low) <= 8 * min(a.low, b.low)
        for a in old.figures[:4]
        for b in new.figures[:4]
    )
