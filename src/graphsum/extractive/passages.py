"""The pieces of a cluster that can be ranked and picked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from graphsum.text import split_sentences
from graphsum.text.units import place_in_run
from graphsum.text.words import count_words, first_words


@dataclass(frozen=True)
class Passage:
    text: str
    document: int
    paragraph: int  # in its document

    @property
    def words(self) -> int:
        return count_words(self.text)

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


def fill(passages: Sequence[Passage], order: Iterable[int], budget: int) -> list[int]:
    """Go down `order`, taking each passage that still fits in `budget` words."""
    chosen = []
    for index in order:
        if (words := passages[index].words) <= budget:
            chosen.append(index)
            budget -= words
    return chosen
