"""Word budgets. As in a word processor, each Han character counts as a word."""

import re

from graphsum.text.chinese import HAN, WIDE

_WORD = re.compile(f"[{HAN}]|[^\\s{WIDE}]+")


def count_words(text: str) -> int:
    return len(text.split() if text.isascii() else _WORD.findall(text))


def first_words(text: str, count: int) -> str:
    """The text up to where word `count + 1` begins."""
    for number, match in enumerate(_WORD.finditer(text)):
        if number == count:
            return text[: match.start()].strip()
    return text
