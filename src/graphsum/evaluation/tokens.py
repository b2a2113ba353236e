"""The words that ROUGE matches. The references decide which kind, so all systems get the same."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum
from functools import cache, lru_cache
from typing import Any

from graphsum.text.chinese import HAN, KANA, has_han
from graphsum.text.languages import language_of
from graphsum.text.porter import stem
from graphsum.text.words import UNSPACED

_SPACE_BUT_WORDS = re.sub(b"[^a-z0-9]", b" ", bytes(range(256)))  # a table for `translate`
_WORD_OR_HAN = re.compile(f"[a-z0-9]+|[{HAN}]")
_LONGEST_UNSTEMMED = 3


class Tokens(Enum):
    """The values are the names in a signature."""

    ENGLISH = "a-z0-9"  # rouge-score's, which break a word at an accented letter
    CHINESE = "a-z0-9,han"
    LETTERS = "letters"

    @classmethod
    def suiting(cls, texts: Iterable[str]) -> "Tokens":
        languages = set(map(language_of, texts))
        if languages - {"en", "zh"}:
            return cls.LETTERS
        return cls.CHINESE if "zh" in languages else cls.ENGLISH

    def words(self, text: str) -> list[str]:
        if self is Tokens.LETTERS:
            return list(_any_word().findall(unicodedata.normalize("NFKC", text).casefold()))
        text = unicodedata.normalize("NFC", text).lower()
        if self is Tokens.CHINESE and has_han(text):
            return _WORD_OR_HAN.findall(text)
        return text.encode("ascii", "replace").translate(_SPACE_BUT_WORDS).decode().split()

    def stems(self, text: str) -> list[str]:
        return list(map(_stem, self.words(text)))


def tokens_signature(used: Iterable[Tokens]) -> str:
    return ",".join(sorted({name for tokens in set(used) for name in tokens.value.split(",")}))


def lenient_tokens(texts: Iterable[str]) -> Tokens:
    """For figures that carry no signature, where Han characters count in English too."""
    return Tokens.LETTERS if Tokens.suiting(texts) is Tokens.LETTERS else Tokens.CHINESE


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return stem(word) if len(word) > _LONGEST_UNSTEMMED and word.isascii() else word


@cache
def _any_word() -> Any:
    """In a script without spaces, each letter with its marks is a word."""
    # re has no class for marks, such as the vowels of Hindi.
    import regex  # type: ignore[import-untyped]

    letter, alone = r"\p{L}\p{N}", HAN + KANA + UNSPACED
    return regex.compile(rf"(?V1)(?:[[{letter}]--[{alone}]]\p{{M}}*)+|[{letter}]\p{{M}}*")
