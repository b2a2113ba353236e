"""Whether a sentence says again what others did, in the same words or in other ones."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import cache
from itertools import chain

from graphsum.extractive.passages import Passage, places_of
from graphsum.text.figures import is_number, normal_form
from graphsum.text.porter import stem
from graphsum.text.terms import is_said

LIKE_ONE = 0.5  # share of the shorter sentence's terms in the other, from which they say the same
LIKE_ALL = 0.65  # share of a sentence's terms in all those of other documents
# A document's opening tells the main event again if half of its first terms have been said, or
# if it shares a verb with the summary's opening. One with news of its own recalls the event last.
OPENING = 2  # sentences
SUBJECT_TERMS = 6
SAME_SOURCE = 0.2  # added inside a document, whose writer has avoided repeats
LENIENCY = 0.2  # added when there is nothing else to say
FEWEST_TERMS = 8  # that an earlier sentence counts as having

_VERB = re.compile(r"\b(?!accord|report|includ|follow|alleg)[a-z]{2,}(?:ed|ing)\b")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Repeats:
    def __init__(
        self, sentences: Sequence[Passage], heads: Container[int] = (), phrase: int = 0
    ) -> None:
        """A document may repeat itself among `heads`. `phrase` terms in a row are a fact."""
        self._sentences, self._said = sentences, list[int]()
        self._heads, self._phrase = heads, phrase
        self._places = places_of(sentences)
        self._facts = cache(self._facts_of)
        self._uses = defaultdict[str, list[int]](list)  # of a term, as places in `_said`
        self._term_sources = defaultdict[str, set[int]](set)  # the documents it was said from
        self._fact_sources = defaultdict[str, set[int]](set)
        self._has_termless = False
        # A summary only grows, so a repeat stays one, and no pair is compared twice.
        self._known, self._compared = set[tuple[int, bool]](), Counter[tuple[int, bool]]()

    def add(self, index: int) -> None:
        document = self._sentences[index].document
        for term in self._terms(index):
            self._uses[term].append(len(self._said))
            self._term_sources[term].add(document)
        for fact in self._facts(index):
            self._fact_sources[fact].add(document)
        self._has_termless |= not self._terms(index)
        self._said.append(index)

    def is_repeat(self, index: int, is_strict: bool = True) -> bool:
        key = index, is_strict
        if key not in self._known and self._repeats(index, is_strict, self._compared[key]):
            self._known.add(key)
        self._compared[key] = len(self._said)
        return key in self._known

    def _repeats(self, index: int, is_strict: bool, compared: int) -> bool:
        terms, own = self._terms(index), {self._sentences[index].document}
        if not terms:  # such sentences cannot be told apart, so one of them is enough
            return self._has_termless
        if any(not self._fact_sources[fact] <= own for fact in self._facts(index)):
            return True
        uses = (self._uses[term][bisect_left(self._uses[term], compared) :] for term in terms)
        for place, shared in Counter(chain(*uses)).items():
            other, bar = self._said[place], LIKE_ONE + LENIENCY * (not is_strict)
            is_below_head = index not in self._heads or other not in self._heads
            bar += SAME_SOURCE * (self._sentences[other].document in own and is_below_head)
            if shared >= bar * min(len(terms), max(len(self._terms(other)), FEWEST_TERMS)):
                return True
        elsewhere = {term for term in terms if not self._term_sources[term] <= own}
        if is_strict and elsewhere and self._places[index] < OPENING:
            subject = self._sentences[index].analysis.terms[:SUBJECT_TERMS]
            if 2 * len(elsewhere.intersection(subject)) >= SUBJECT_TERMS:
                return True
            if elsewhere & self._verbs(index) & self._verbs(self._said[0]):
                return True
        return is_said(terms, elsewhere, LIKE_ALL + LENIENCY * (not is_strict))

    def _verbs(self, index: int) -> set[str]:
        return set(map(stem, _VERB.findall(self._sentences[index].text)))

    def _terms(self, index: int) -> frozenset[str]:
        return self._sentences[index].analysis.term_set

    def _facts_of(self, index: int) -> frozenset[str]:
        """What two documents would not both have, unless they said the same."""
        terms = self._sentences[index].analysis.terms
        runs = zip(*(terms[start:] for start in range(self._phrase)), strict=False)
        return self._figures(index).union(map(" ".join, runs))

    def _figures(self, index: int) -> frozenset[str]:
        """A small number counts only together with the word after it."""
        words = self._sentences[index].analysis.words
        keys = [*map(normal_form, words), ""]
        return frozenset(
            key if len(key) > 2 and key[0].isdigit() else f"{key} {keys[place + 1]}"
            for place, key in enumerate(keys[:-1])
            if is_number(words[place]) and not _YEAR.fullmatch(key) and not key.endswith("illion")
        )
