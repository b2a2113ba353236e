"""Trigram blocking. The trigrams are of words, not of pieces; the last word may be incomplete."""

from typing import NamedTuple

from graphsum.text.tokenizer import Tokenizer, WordRole

PENALTY = 65_000.0  # a repeat loses this much, so it survives only when every proposal repeats

Trigram = tuple[tuple[int, ...], ...]  # each word as its ids; shorter at the very start


class Words(NamedTuple):
    """What a hypothesis has said."""

    last: Trigram = ()
    earlier: frozenset[Trigram] = frozenset()
    open: bool = False  # whether the next piece can extend the last word


class TrigramBlocking:
    def __init__(self, tokenizer: Tokenizer, size: int = 3) -> None:
        self._roles, self._size = tokenizer.word_roles(), size

    def start(self, source: object = None, passages: object = None) -> Words:
        return Words()

    def advance(self, words: Words, token: int) -> Words:
        last, is_new = self._last_words(words, token)
        earlier = words.earlier | {words.last} if is_new else words.earlier
        return Words(last, earlier, self._roles[token] is not WordRole.SEPARATES)

    def adjustment(self, words: Words, token: int) -> float:
        last, is_new = self._last_words(words, token)
        repeats = last in words.earlier or (is_new and last == words.last)
        return -PENALTY if repeats and len(last) == self._size else 0.0

    def _last_words(self, words: Words, token: int) -> tuple[Trigram, bool]:
        """The last words after `token`, and whether it began a new one."""
        role = self._roles[token]
        if role is WordRole.SEPARATES:
            return words.last, False
        if role is WordRole.EXTENDS and words.open:
            return (*words.last[:-1], (*words.last[-1], token)), False
        return (*words.last[1 - self._size :], (token,)), True
