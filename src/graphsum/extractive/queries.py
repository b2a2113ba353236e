"""The sentences that answer a query."""

import re
from collections.abc import Sequence

import numpy as np

from graphsum.extractive.gists import OPPOSITE, Gist
from graphsum.extractive.links import Links
from graphsum.extractive.passages import Passage, Vector
from graphsum.extractive.timeline import Timeline
from graphsum.text.analysis import Analysis
from graphsum.text.chinese import has_han
from graphsum.text.concepts import concepts_in, concepts_of
from graphsum.text.figures import is_number
from graphsum.text.lexicon import word_lists

_ASKING = Analysis(" ".join(word_lists("uninformative")["in a query"])).term_set
_QUESTION = re.compile(r"^(?:wh|how\b)|[?？]", re.IGNORECASE)
_NAME, _PLACE = re.compile(r"\b[A-Z]\w+"), re.compile(r"\b(?:at|in|to|on|is):? (?:the )?([A-Z]\w+)")
_COMMON = word_lists("uninformative")["in a story"] + word_lists("days")["day"]
_NO_NAMES = Analysis(" ".join(_COMMON)).term_set

# Set by reading. What a term of the query counts for, if a sentence has it only
RELATED = 0.7  # in another word,
SETTING = 0.9  # in its heading, its speaker or its columns' names,
BEFORE = 0.25  # or in the sentence before it.
SUBJECT = 0.4  # what is left of the weight of a term that all the documents are about
WRONG_KIND = 0.35  # likewise, of a sentence without the date, figure or name that is asked for
LEAST_FOUND = 0.5  # share of the query's terms that a story must have
LOOSELY_FOUND = 0.4  # what a term counts for there, if it is found only in another word
# Shares of the best score under which a sentence is padding: the second, a further answer to a
# question, and a further one on a topic.
SECOND, FURTHER, ON_TOPIC = 0.4, 0.7, 0.35
MOST = 4  # sentences for a question that asks for one fact
FOLLOWED = 3  # best matches whose later versions are looked for
TIES = 0.1, 0.35  # from which a later sentence may be such a version, and surely is
POSSIBLE = 0.03  # a tie times the chance of a change, from which a guess is worth telling
LEVEL = 0.8  # share of the best update's score from which a later one goes before it
LATER = 0.5  # the most that a score gains for changing the state


class Query:
    def __init__(self, text: str) -> None:
        terms = Analysis(text.replace("-", " ")).term_set
        self._terms = {term: _concepts(term) for term in sorted(terms - _ASKING or terms)}
        self._kinds = concepts_in(text, "questions")
        self._bar = FURTHER if self._kinds or _QUESTION.search(text) else ON_TOPIC
        self._is_pointed = bool(
            self._kinds and _QUESTION.search(text) and text[:4].lower() != "what"
        )
        # `why` and `get there` are no terms, and yet have a meaning.
        self._implied = sorted(concepts_in(text).difference(*self._terms.values()))

    def is_answered(self, gists: Sequence[Gist], titles: str) -> bool:
        settings = dict.fromkeys([titles, *map(_setting, gists)])
        found = self._matches([*gists, *map(_gist, settings)]).max(axis=0)
        shares = np.where(found == 1, 1, LOOSELY_FOUND * (found > 0))[: len(self._terms)]
        shares = np.append(shares, [1] * bool(self._is_pointed or found[len(shares) :].any()))
        return bool(found.any() and (found.all() or shares.mean() >= LEAST_FOUND))

    def answers(
        self, links: Links, titles: str, timeline: Timeline | None, weight: Vector
    ) -> list[int]:
        """The best match and what changed it, the later first; then others that match as well."""
        fit = np.array([self._fit(gist) for gist in links.gists])
        direct = self._relevance(links.gists, titles) * fit
        scores = direct.copy()
        if timeline:
            matches = np.argsort(-direct, kind="stable")[:FOLLOWED]
            for index in matches[direct[matches] >= FURTHER * direct.max()].tolist():
                for other, tie in timeline.successors(index):
                    chance = np.interp(tie, TIES, (0, 1)) * np.sqrt(timeline.changes[other])
                    chance *= 1 if self._kinds or direct[other] else WRONG_KIND
                    passed = direct[index] * chance * fit[other]
                    scores[other] = max(scores[other], direct[other] + passed)
            scores *= 1 + LATER * timeline.changes
        direct, scores = direct * weight, scores * weight
        best = int((direct if direct.max() >= FURTHER * scores.max() else scores).argmax())
        order = np.argsort(-scores, kind="stable").tolist()
        ranked = [i for i in order if i != best and scores[i] >= SECOND * scores[best]]
        later = [index for index in ranked if links.is_before(best, index)]
        later = [index for index in later if scores[index] >= LEVEL * scores[later[0]]]
        second = (sorted(later, key=lambda index: -(links.ranks[index] or 0)) or ranked)[:1]
        opening = sorted(
            [best, *second], key=lambda i: (fit[i] < fit[best], -(links.ranks[i] or 0))
        )
        if timeline and not later and scores[best] and links.ranks[best] == links.ranks[opening[0]]:
            opening[1:1] = self._possible_update(best, links, timeline, fit * weight)
        further = [i for i in ranked if direct[i] >= self._bar * direct.max()]
        return (
            list(dict.fromkeys([*opening, *further]))[: MOST if self._is_pointed else None]
            if scores[best]
            else []
        )

    def _possible_update(
        self, best: int, links: Links, timeline: Timeline, fit: Vector
    ) -> list[int]:
        """A later change that may answer in other words. It is only a guess, so it comes second."""
        ties = np.zeros(len(fit))
        for other, tie in timeline.successors(best):
            ties[other] = tie * bool(
                (links.gists[best].meanings - _NO_NAMES) & links.gists[other].meanings
            )
        if self._kinds - {"name", "place"}:
            ties += TIES[0] * (fit > RELATED) * [links.is_before(best, i) for i in range(len(fit))]
        chances = ties * timeline.changes * fit
        return [int(chances.argmax())] if chances.max() >= POSSIBLE else []

    def _relevance(self, gists: Sequence[Gist], titles: str) -> Vector:
        own, settings = self._matches(gists), list(map(_setting, gists))
        rows = {setting: row for row, setting in enumerate(dict.fromkeys(settings))}
        above = self._matches(list(map(_gist, rows)))[[rows[setting] for setting in settings]]
        places = [(gist.sentence.document, gist.sentence.paragraph) for gist in gists]
        follows = np.array([False, *map(tuple.__eq__, places, places[1:])])
        before = np.roll(own, 1, axis=0) * follows[:, None]
        in_title = self._matches([_gist(titles)])[0] == 1
        documents = np.array([gist.sentence.document for gist in gists])
        holders = np.array([len(set(documents[column == 1])) for column in own.T])
        is_subject = in_title | (holders > max(2, 0.9 * len(set(documents))))
        matches = np.maximum.reduce([own, SETTING * above * ~in_title, BEFORE * before])
        weights = np.log(1 + len(gists) / (1 + own.sum(axis=0))) * np.where(is_subject, SUBJECT, 1)
        return np.asarray(matches @ weights)

    def _matches(self, gists: Sequence[Gist]) -> Vector:
        """[sentences, terms and implied concepts]"""
        rows = [
            [_match(term, concepts, gist) for term, concepts in self._terms.items()]
            + [RELATED * (concept in gist.concepts) for concept in self._implied]
            for gist in gists
        ]
        return np.array(rows, float)

    def _fit(self, gist: Gist) -> float:
        """Whether it has the kind of answer that is asked for. A question answers nothing."""
        if gist.sentence.text[-1] in "?？" or not self._kinds:
            return float(gist.sentence.text[-1] not in "?？")
        return max(WRONG_KIND, *(self._has(kind, gist) for kind in self._kinds))

    def _has(self, kind: str, gist: Gist) -> float:
        text = gist.sentence.text
        if kind == "count":  # best of all, of the very thing
            beside = (
                [*f.before[-20:].split()[-2:], *f.after[:30].split()[:2]] for f in gist.figures
            )
            counted = [_gist(" ".join(words)) for words in beside]
            has_number = gist.figures or ("date" not in gist.values and any(map(str.isdigit, text)))
            return 1 if self._matches(counted).any() else bool(has_number) / 2
        if kind in ("name", "place"):
            names = (_PLACE if kind == "place" else _NAME).findall(text)
            is_named = any(Analysis(name).term_set - _NO_NAMES for name in names)
            is_told = "place" in gist.concepts if kind == "place" else gist.sentence.block.speaker
            return bool(is_named or is_told or has_han(text))
        has_day = kind == "date" and concepts_in(text, "days")
        is_cause = kind == "cause" and kind in gist.concepts | concepts_in(_setting(gist))
        return 1 if kind in gist.values or is_cause else RELATED * bool(has_day)


def _match(term: str, concepts: frozenset[str], gist: Gist) -> float:
    if term in gist.terms or (is_number(term) and term in gist.sentence.analysis.term_set):
        return 1.0
    shared = len(gist.terms.intersection(term)) / len(term) if has_han(term) else 0
    return RELATED * max(shared, bool(concepts & gist.concepts))


def _concepts(term: str) -> frozenset[str]:
    """With their opposites, since `closed` answers whether it is open."""
    own = concepts_in(term) if has_han(term) else frozenset(concepts_of(term))
    return own.union(OPPOSITE[concept] for concept in own & OPPOSITE.keys())


def _setting(gist: Gist) -> str:
    sentence = gist.sentence
    return " ".join([sentence.heading, sentence.label, *(c.column for c in sentence.block.cells)])


def _gist(text: str) -> Gist:
    return Gist(Passage(text, 0, 0))
