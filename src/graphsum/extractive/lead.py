"""Lead: the start of each document, with one budget shared among them."""

from collections.abc import Sequence
from itertools import groupby
from typing import TypeVar

from graphsum.extractive.passages import Passage

T = TypeVar("T")


def lead(documents: Sequence[Sequence[T]], budget: int) -> list[Sequence[T]]:
    """The first units (paragraphs, words) of each document, at most `budget` in all."""
    shares = share_budget([len(document) for document in documents], budget)
    return [document[:share] for document, share in zip(documents, shares, strict=True)]


def lead_words(sentences: Sequence[Passage], budget: int) -> list[Passage]:
    """The papers' baseline. Each document's share ends at a word, not at a sentence."""
    documents = [list(group) for _, group in groupby(sentences, lambda sentence: sentence.document)]
    lengths = [sum(sentence.words for sentence in document) for document in documents]
    shares = share_budget(lengths, budget)
    chosen = []
    for document, share in zip(documents, shares, strict=True):
        left = share
        for sentence in document:
            if left > 0:
                chosen.append(sentence.cut(left))
                left -= sentence.words
    return chosen


def share_budget(lengths: Sequence[int], budget: int) -> list[int]:
    """Equal shares. What short documents leave goes to the rest, and a remainder to the first."""
    shares = [0] * len(lengths)
    while budget and (wanting := [i for i, length in enumerate(lengths) if shares[i] < length]):
        portion = max(budget // len(wanting), 1)
        for index in wanting:
            given = min(portion, lengths[index] - shares[index], budget)
            shares[index] += given
            budget -= given
    return shares
