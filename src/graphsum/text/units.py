"""A cluster as its units: stemmed words, and pairs of neighbouring ones."""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsum.text.chinese import HAN
from graphsum.text.porter import stem

WORD = re.compile(f"[{HAN}]|[^\\W_{HAN}]+")
_MIX = 0x9E3779B97F4A7C15  # odd, so that the order of a pair's words matters

Keys = NDArray[np.uint64]


@lru_cache(maxsize=1 << 18)
def word_key(word: str) -> int:
    """Stored models hold these hashes, so they never change."""
    word = word.lower()
    stemmed = stem(word) if len(word) > 3 else word
    return int.from_bytes(hashlib.blake2b(stemmed.encode(), digest_size=8).digest(), "little")


def pair_key(first: int, second: int) -> int:
    return (first * _MIX + second) % 2**64


class Units(NamedTuple):
    """Every use of a unit in some sentences: first the words, then the pairs."""

    keys: Keys
    first: NDArray[np.int64]  # the places of its two words among all words; the same for a word
    second: NDArray[np.int64]
    words: list[str]
    sentence_of_word: NDArray[np.int64]

    @classmethod
    def of(cls, sentences: Sequence[str]) -> "Units":
        split = [WORD.findall(sentence) for sentence in sentences]
        words = [word for sentence in split for word in sentence]
        sentence = np.repeat(np.arange(len(split)), list(map(len, split)))
        keys, places = np.fromiter(map(word_key, words), np.uint64), np.arange(len(words))
        paired = np.flatnonzero(sentence[1:] == sentence[:-1])
        return cls(
            np.concatenate([keys, keys[paired] * np.uint64(_MIX) + keys[paired + 1]]),
            np.concatenate([places, paired]),
            np.concatenate([places, paired + 1]),
            words,
            sentence,
        )


def counts_in(text: str, keys: Keys) -> NDArray[np.int64]:
    """How often `text` has each of the units."""
    present = np.sort(Units.of([text]).keys)
    return np.searchsorted(present, keys, "right") - np.searchsorted(present, keys, "left")


def place_in_run(ascending: NDArray[np.int64]) -> NDArray[np.int64]:
    """[7, 7, 8, 9, 9] -> [0, 1, 0, 0, 1]"""
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)
