"""The sentences that answer a query."""

import re
from collections.abc import Sequence

import numpy as np

from graphsum.extractive.gists import OPPOSITE, Gist
from graphsum.extractive.passages import Passage, Vector
from graphsum.extractive.timeline import Features, Timeline, log_odds
from graphsum.text.analysis import Analysis
from graphsum.text.chinese import has_han
from graphsum.text.concepts import concepts_in, concepts_of
from graphsum.text.dates import clock_in
from graphsum.text.figures import is_number
from graphsum.text.lexicon import word_lists

_ASKING = Analysis(" ".join(word_lists("uninformative")["in a query"])).term_set
_YES_OR_NO = re.compile(
    r"(?i)^(?:is|are|was|were|do|does|did|has|have|will|can|should)\b|吗|是否|有没有"
)
_WHAT = re.compile(r"(?i)^(?:what|which|how)\b|什么|多少|哪")
_SEVERAL = re.compile(r"(?i)^what (?:(?:are|were) the|happened|about)|哪些")
_NEXT_QUESTION = re.compile(
    r"(?i),? and (?=(?:(?:from|by|for|to|at|until) )?(?:wh(?:o|at|en|ere|y|ich)|how)\b)"
    r"|, and (?=(?:is|are|was|were|do|does|did|has|have|will|can)\b)|(?<=[?？])\s*(?=\w)|，"
)
_PLACE = re.compile(r"\b(?:at|in|to|on|is|with):? (?:the )?[A-Z]")
_RULINGS = frozenset({"cancel", "restore", "allow", "include"})

# Set by reading.
RELATED, LOOSE = 0.7, 0.5  # what a term counts for in a sentence with only its concept, or topic
SUBJECT = 0.4  # what is left of the weight of a term that a title has, or another question
PARTLY = 0.6  # the fit of a weekday for a date, or of any figure for a count
SEEDS = 4, 2  # log-odds of the match and of the fit, for the sentences whose updates are sought
SECOND = 0.35  # share of the best answer's chance, from which a second is told
DOUBT = 20  # how much later answers gain, if the best one is surely outdated
ON_TOPIC = 0.75  # share of a full match, from which a sentence is told for keywords


class Query:
    def __init__(self, text: str, whole: str = "") -> None:
        """If it is one of the questions of a `whole` query, the others say what it is about."""
        self._gist = _gist(text)
        terms, others = (Analysis(each.replace("-", " ")).term_set for each in (text, whole))
        wanted = sorted((terms | others) - _ASKING or terms | others)
        self._terms = {term: _meanings(term) for term in wanted}
        self._is_own = [term in terms for term in wanted]
        # `why` and `get there` are no terms, and yet have a meaning.
        self._implied = sorted(self._gist.topics.difference(*(_meanings(t)[1] for t in terms)))
        asked = _first_list(text, "questions")
        self._is_pointed = bool(asked)
        self._kind = asked or _first_list(text, "answers")
        self._is_yes_or_no = bool(_YES_OR_NO.search(text))
        self._wants_one = (_asks(text) or text.endswith(("?", "？"))) and not _SEVERAL.search(text)
        parts = [part for part in _NEXT_QUESTION.split(text) if _asks(part)]
        self._parts = [Query(part, text) for part in parts if len(parts) > 1]
        self.is_brief = self._wants_one and not self._parts

    def found(self, gists: Sequence[Gist], titles: str, is_dated: bool) -> float:
        """The share of it that a story has. The kind of answer counts as a term."""
        settings = dict.fromkeys([titles, *map(_setting, gists)])
        found = self._matches([*gists, *map(_gist, settings)]).max(axis=0)
        if not (is_dated or found.all()):  # only an update is expected to use other words
            found[found < 1] *= LOOSE
        if self._is_pointed and found.any():
            found = np.append(found, max(map(self._fit, gists)))
        return float(found.mean()) if found.any() else 0

    def answers(
        self, gists: Sequence[Gist], titles: str, timeline: Timeline | None, weight: Vector
    ) -> list[int]:
        """One for each question. Keywords get all that match well."""
        each = [part._answers(gists, titles, timeline, weight) for part in self._parts or [self]]
        if len(each) == 1:
            return each[0]
        told: list[int] = []
        for found in each:
            told += [index for index in found if index not in told][:1]
        return told

    def _answers(
        self, gists: Sequence[Gist], titles: str, timeline: Timeline | None, weight: Vector
    ) -> list[int]:
        """The likeliest, and a second if that is in doubt."""
        features = self.features(gists, titles, timeline)
        chances = np.exp(log_odds("answers", features)) * weight
        chances *= [gist.sentence.text[-1] not in "?？" for gist in gists]
        if not chances.any():
            return []
        best = int(chances.argmax())
        if timeline:  # what may change the best answer is wanted, and what that changes is not
            chances[timeline.ages < timeline.ages[best]] *= 1 + DOUBT * timeline.outdated[best]
            chances[timeline.changed_by(best)] = 0
        others = [
            i for i in np.argsort(-chances, kind="stable").tolist() if chances[i] and i != best
        ]
        fit = np.asarray(features["the kind of answer"])
        rivals = [index for index in others if fit[index] or not fit[best]]
        told = [best, *(i for i in rivals[:1] if chances[i] >= SECOND * chances[best])]
        if timeline and best in timeline.changed_by(told[-1]):
            told.reverse()
        match = np.asarray(features["with its setting"])
        least = np.inf if self._wants_one else ON_TOPIC
        return told + [index for index in others if match[index] > least and index not in told]

    def features(self, gists: Sequence[Gist], titles: str, timeline: Timeline | None) -> Features:
        own, settings = self._matches(gists), list(map(_setting, gists))
        rows = {setting: row for row, setting in enumerate(dict.fromkeys(settings))}
        above = self._matches(list(map(_gist, rows)))[[rows[setting] for setting in settings]]
        in_title = self._matches([_gist(titles)])[0] == 1
        placed = np.maximum(own, above * ~in_title)
        weights = np.log(1 + len(gists) / (1 + own.sum(axis=0))) * np.where(in_title, SUBJECT, 1)
        weights[: len(self._is_own)] *= np.where(self._is_own, 1, SUBJECT)
        weights /= max((placed @ weights).max(), weights.sum() / 2) or 1
        match, fit = placed @ weights, np.array([self._fit(gist) for gist in gists])
        rulings = ["negation" in g.cues or bool(g.topics & _RULINGS) for g in gists]
        features: Features = {
            "its words": np.sqrt(own @ weights),
            "with its setting": match,
            "a phrase": [bool(gist.phrases & self._gist.phrases) for gist in gists],
            "the kind of answer": fit,
            "a yes or a no": np.multiply(rulings, self._is_yes_or_no),
            "a courtesy": ["courtesy" in gist.cues for gist in gists],
        }
        if not timeline:
            return features
        # An old sentence often has the question's words, and leads to an update that has none.
        seeds = np.exp(SEEDS[0] * match + SEEDS[1] * fit) * [g.is_statement for g in gists]
        passed = timeline.passed_on(seeds / (seeds.sum() or 1))
        return features | {
            "it changes a match": np.sqrt(passed + timeline.passed_on(passed)),
            "it is outdated": timeline.outdated,
            "later documents": np.log1p(timeline.ages),
            "later documents, for a yes or a no": np.log1p(timeline.ages) * self._is_yes_or_no,
        }

    def _matches(self, gists: Sequence[Gist]) -> Vector:
        """[sentences, terms and implied topics]"""
        rows = [
            [_match(term, *meanings, gist) for term, meanings in self._terms.items()]
            + [LOOSE * (topic in gist.topics) for topic in self._implied]
            for gist in gists
        ]
        return np.array(rows, float)

    def _fit(self, gist: Gist) -> float:
        """How far it has the kind of answer that is asked for."""
        text, kind = gist.sentence.text, self._kind
        is_named = bool(gist.names - self._gist.terms or gist.sentence.block.speaker)
        if kind in gist.values.keys() & {"date", "money"}:
            return 1
        if kind == "date":
            return PARTLY * bool(concepts_in(text, "days") or clock_in(text))
        if kind in ("count", "money"):  # best of all, of the very thing
            beside = [
                [*f.before[-20:].split()[-2:], *f.after[:30].split()[:2]] for f in gist.figures
            ]
            is_counted = self._matches([_gist(" ".join(words)) for words in beside]).any()
            has_number = gist.figures or ("date" not in gist.values and any(map(str.isdigit, text)))
            fit = 1 if is_counted else PARTLY * bool(has_number)
            return fit * (1 if gist.values.keys() != {"money"} and kind == "count" else PARTLY)
        if kind == "name":
            return PARTLY if has_han(text) else is_named
        if kind == "place":
            return (("place" in gist.topics) + (is_named and bool(_PLACE.search(text)))) / 2
        is_told = kind in gist.concepts | concepts_in(_setting(gist))
        return 1 if is_told else RELATED * (kind in gist.topics)


def _asks(text: str) -> bool:
    return bool(_first_list(text, "questions") or _YES_OR_NO.search(text) or _WHAT.search(text))


def _first_list(text: str, section: str) -> str:
    return min(concepts_in(text, section), key=list(word_lists(section)).index, default="")


def _match(term: str, concepts: frozenset[str], topics: frozenset[str], gist: Gist) -> float:
    if term in gist.terms or (is_number(term) and term in gist.sentence.analysis.term_set):
        return 1.0
    shared = len(gist.terms.intersection(term)) / len(term) if has_han(term) else 0
    related = max(shared, bool(concepts & gist.concepts))
    return max(RELATED * related, LOOSE * bool(topics & gist.topics))


def _meanings(term: str) -> tuple[frozenset[str], frozenset[str]]:
    """Its concepts and its topics. With their opposites: `closed` answers whether it is open."""
    concepts, topics = (
        concepts_in(term, section) if has_han(term) else frozenset(concepts_of(term, section))
        for section in ("concepts", "topics")
    )
    concepts = concepts.union(OPPOSITE[concept] for concept in concepts & OPPOSITE.keys())
    return concepts, concepts | topics


def _setting(gist: Gist) -> str:
    sentence = gist.sentence
    return " ".join([sentence.heading, sentence.label, *(c.column for c in sentence.block.cells)])


def _gist(text: str) -> Gist:
    return Gist(Passage(text, 0, 0))
