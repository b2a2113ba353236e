"""The pieces of a cluster that can be ranked and picked."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import InitVar, dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphsum.settings.search import RULES_VERSION
from graphsum.text import split_sentences
from graphsum.text.analysis import Analysis
from graphsum.text.units import place_in_run
from graphsum.text.words import first_words

Vector = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Passage:
    text: str
    document: int
    paragraph: int  # in its document
    rules_version: InitVar[int] = RULES_VERSION  # no field, since a summary's JSON shows those

    def __post_init__(self, rules_version: int) -> None:
        vars(self)["rules_version"] = rules_version

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.text, vars(self)["rules_version"])

    @property
    def words(self) -> int:
        return self.analysis.length

    def cut(self, words: int) -> "Passage":
        return replace(self, text=first_words(self.text, words))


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
