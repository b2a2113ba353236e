"""The pieces of a cluster that can be ranked and picked."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphsum.corpus.document import Block, Kind, Span
from graphsum.settings.search import RULES_VERSION
from graphsum.text import split_sentences
from graphsum.text.analysis import Analysis
from graphsum.text.units import place_in_run
from graphsum.text.words import count_words, first_words

Vector = NDArray[np.float64]
Indices = NDArray[np.intp]

_PROSE = Block(Kind.PARAGRAPH, (Span("…"),))  # for a passage whose setting is not known


@dataclass(frozen=True)
class Passage:
    text: str
    document: int
    paragraph: int  # in its document
    rules_version: int = field(default=RULES_VERSION, compare=False, repr=False)
    _: KW_ONLY
    # Its setting, which `cluster_sentences` fills in.
    date: datetime.datetime | None = field(default=None, compare=False, repr=False)
    block: Block = field(default=_PROSE, compare=False, repr=False)
    heading: str = field(default="", compare=False, repr=False)  # the one above it
    label: str = field(default="", compare=False, repr=False)  # to be told before it: "Ann: "

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.text, self.rules_version)

    @cached_property
    def words(self) -> int:
        return self.analysis.length + count_words(self.label)

    @property
    def is_in_head(self) -> bool:
        """A heading, a line of a header, or the head of a table."""
        return self.block.kind is Kind.HEADING or not (self.block.spans or self.block.cells)

    def cut(self, words: int) -> "Passage":
        label = self.label if count_words(self.label) < words else ""
        return replace(self, text=first_words(self.text, words - count_words(label)), label=label)


def sentences_of(documents: Sequence[Sequence[str]]) -> list[Passage]:
    """From the paragraphs of each document."""
    return [
        Passage(" ".join(sentence.split()), document, paragraph)
        for document, paragraphs in enumerate(documents)
        for paragraph, text in enumerate(paragraphs)
        for sentence in split_sentences(text)
    ]


def places_of(passages: Sequence[Passage]) -> NDArray[np.int64]:
    """How many passages stand before each in its document."""
    return place_in_run(np.array([passage.document for passage in passages], int))


def greedy(
    gains: Callable[[Indices], ArrayLike], costs: Sequence[int], budget: int
) -> Iterator[int]:
    """Each time the index with the highest gain among those that still fit; the first, in a tie.

    `gains` is asked anew after each choice, so the caller can discount what has been said.
    """
    cost, unused = np.array(costs), np.ones(len(costs), bool)
    while len(fitting := np.flatnonzero(unused & (cost <= budget))):
        yield (best := int(fitting[np.argmax(gains(fitting))]))
        unused[best], budget = False, budget - costs[best]
