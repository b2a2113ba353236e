"""What sentences are compared by: their terms, concepts, values and cues."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from graphsum.corpus.document import Kind, as_text
from graphsum.extractive.passages import Passage
from graphsum.text.analysis import Analysis
from graphsum.text.chinese import has_han
from graphsum.text.concepts import concepts_in, concepts_of
from graphsum.text.dates import dates_in
from graphsum.text.figures import Figure, is_number
from graphsum.text.lexicon import stop_words, word_lists
from graphsum.text.porter import stem
from graphsum.text.sentences import ends_sentence

LONGEST = 2000  # characters; a longer sentence is a table
MONEY = ("$", "£", "€", "元")
_DAY = re.compile(r"\bthe (\d\d?)(?:st|nd|rd|th)\b(?![ -](?!of|at|and|so)[a-z])|(?<!\d)(\d\d?)日")
_NO_NAMES = stop_words() | {day.lower() for day in word_lists("names")["dates"]}
_VERDICTS = word_lists("opposites")["verdicts"]
_PAIRS = word_lists("opposites")["pairs"]
OPPOSITE = {word: _PAIRS[place ^ 1] for place, word in enumerate(_PAIRS)}


@dataclass(frozen=True)
class Gist:
    sentence: Passage

    @cached_property
    def terms(self) -> frozenset[str]:
        """Without numbers. Chinese words of one meaning often share only a character."""
        return frozenset([*self._words, *(c for w in self._words if has_han(w) for c in w)])

    @cached_property
    def phrases(self) -> set[tuple[str, str]]:
        return set(pairwise(self._words))

    @cached_property
    def _words(self) -> list[str]:
        return [term for term in self._content.terms if not is_number(term)]

    @cached_property
    def _content(self) -> Analysis:
        """Without the names of its columns, which all rows share, and without hyphens."""
        cells = " ".join(as_text(cell.spans) for cell in self.sentence.block.cells)
        text = (cells or self.sentence.text).replace("-", " ")
        return self.sentence.analysis if text == self.sentence.text else Analysis(text)

    @cached_property
    def concepts(self) -> frozenset[str]:
        return concepts_in(self._content.text) | ({"cost"} if "money" in self.values else set())

    @cached_property
    def topics(self) -> frozenset[str]:
        return self.concepts | concepts_in(self._content.text, "topics")

    @cached_property
    def names(self) -> frozenset[str]:
        """As stems. A first word counts only with a second capital after it."""
        names = " ".join(self.sentence.analysis.names).lower().split()
        return frozenset(map(stem, set(names) - _NO_NAMES))

    @cached_property
    def meanings(self) -> frozenset[str]:
        """Its terms, each as its concept if it has one."""
        return frozenset(min(concepts_of(term), default=term) for term in self._words)

    @cached_property
    def features(self) -> list[str]:
        tags = [*self.concepts, *(self.values.keys() - {"count"})]
        return sorted([*self.terms, *(f"#{tag}" for tag in tags)])

    @cached_property
    def cues(self) -> frozenset[str]:
        """In its writer's own words."""
        return concepts_in(self.sentence.analysis.quotations.replaced("", keep_open=True), "cues")

    @cached_property
    def figures(self) -> list[Figure]:
        return self.sentence.analysis.figures if len(self.sentence.text) <= LONGEST else []

    @cached_property
    def values(self) -> dict[str, set[float]]:
        """By kind: date, money, count, or another unit."""
        values: dict[str, set[float]] = {}
        for figure in self.figures:
            kind = "money" if figure.unit in MONEY else figure.unit or "count"
            values.setdefault(kind, set()).add(figure.low)
        for date in dates_in(self.sentence.text[:LONGEST]):
            values.setdefault("date", set()).add(100 * date.month + date.day)
        for day in _DAY.findall(self.sentence.text) if "date" not in values else ():
            values.setdefault("date", set()).add(int("".join(day)))
        return values

    @cached_property
    def is_statement(self) -> bool:
        """Unlike a heading, a greeting or a signature."""
        sentence = self.sentence
        least = 4 if "courtesy" in self.cues else 1 if sentence.label else 2
        is_slight = len(self._words) < least and not (self.values or "change" in self.cues)
        if sentence.is_in_head or is_slight:
            return False
        is_field = bool(sentence.text.partition(": ")[2]) and sentence.paragraph > 0
        is_spoken = sentence.block.kind is Kind.TURN
        return ends_sentence(sentence.text) or is_field or is_spoken or sentence.words > 30

    def differs_from(self, other: "Gist") -> bool:
        """Each has a value of some kind that the other lacks."""
        pairs = ((ours, other.values.get(kind, ours)) for kind, ours in self.values.items())
        return any(ours - theirs and theirs - ours for ours, theirs in pairs)

    def opposes(self, other: "Gist") -> bool:
        ours, theirs = self.concepts - other.concepts, other.concepts - self.concepts
        return ("negation" in self.cues) != ("negation" in other.cues) or any(
            OPPOSITE.get(concept) in theirs for concept in ours
        )

    @property
    def is_personal(self) -> bool:
        """In the first person, with no speaker before it."""
        return bool(self.cues & {"writer", "writers"}) and not self.sentence.block.speaker

    @property
    def is_verdict(self) -> bool:
        return not self.concepts.isdisjoint(_VERDICTS)

    @property
    def is_denial(self) -> bool:
        return "denial" in self.cues and self.is_statement
