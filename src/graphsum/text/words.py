"""Words, and word budgets. As in a word processor, each Han character counts as a word.

Thai, Lao, Khmer and Burmese have no spaces between words either. Their words are estimated.
"""

import re

from graphsum.text.chinese import HAN, WIDE

UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{HAN}]|[^\W\d_{HAN}]+")  # `1,200` is one, and `B52` two

_VOWEL_BEFORE = "\u0e40-\u0e44\u0ec0-\u0ec4"
_SIGN_AFTER = (
    "\u0e2f-\u0e3a\u0e45-\u0e4e\u0eaf-\u0ebc\u0ec6-\u0ecd\u102b-\u103e\u104a\u104b\u17b6-\u17d7"
)
_CLUSTER = f"[{_VOWEL_BEFORE}]?[{UNSPACED}][{_SIGN_AFTER}]*"  # a consonant with its vowels and tone
_COUNTED = re.compile(f"[{HAN}]|[^\\s{WIDE}{UNSPACED}]+|(?:{_CLUSTER}){{1,3}}")


def count_words(text: str) -> int:
    return len(text.split() if text.isascii() else _COUNTED.findall(text))


def first_words(text: str, count: int) -> str:
    """The text up to where word `count + 1` begins."""
    for number, match in enumerate(_COUNTED.finditer(text)):
        if number == count:
            return text[: match.start()].strip()
    return text
