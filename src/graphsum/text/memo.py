"""A cache for functions that are called on every word of a corpus."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

MAX_WORDS = 1 << 16


class WordMemo(dict[str, T]):
    """`memo[word]` is `function(word)`, in half the time of `lru_cache`, which notes each use."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, word: str) -> T:
        if len(self) >= MAX_WORDS:
            self.clear()  # the common words are soon back
        value = self[word] = self._function(word)
        return value
