"""Quotations. Other languages' marks are paired first, and then read as English ones."""

import re
from functools import cache

from graphsum.settings.search import RULES_VERSION
from graphsum.text.lexicon import unknown_to, word_lists

MARKS = '"“”'

_MARK = re.compile(f"[{MARKS}]")
_FILLED = re.compile(r'["“]([^"“”]+)["”]')
_SPAN = re.compile(r'["“][^"“”]*(["”]|$)')


class Quotations:
    """Those of one text."""

    def __init__(self, text: str, rules_version: int = RULES_VERSION) -> None:
        if not text.isascii() and _closing_marks(rules_version):
            text = _foreign_span(rules_version).sub(_in_english_marks, text)
        self.text = text  # with English marks
        self.marks = sum(map(text.count, MARKS))
        self.is_open = self.marks % 2 == 1

    def contents(self) -> list[str]:
        """Of the closed ones."""
        return _FILLED.findall(self.text)

    def replaced(self, placeholder: str, keep_open: bool = False) -> str:
        return _SPAN.sub(lambda s: s[0] if keep_open and not s[1] else placeholder, self.text)

    def stretches(self) -> list[str]:
        """The text between the marks: outside a quotation and inside one, in turn."""
        return _MARK.split(self.text)


@cache
def straight_marks(rules_version: int) -> dict[int, str]:
    """A table for `str.translate`, for text that is still being written and cannot be paired."""
    pairs = _closing_marks(rules_version)
    return {ord(mark): '"' for mark in "".join([*pairs, *pairs.values()])}


@cache
def _closing_marks(rules_version: int) -> dict[str, str]:
    pairs, unknown = word_lists("quotation marks"), unknown_to(rules_version)
    return {mark: "".join(closing) for mark, closing in pairs.items() if mark not in unknown}


@cache
def _foreign_span(rules_version: int) -> re.Pattern[str]:
    pairs = _closing_marks(rules_version).items()
    spans = "|".join(f"{mark}([^{closing}]*)([{closing}]?)" for mark, closing in pairs)
    # A » without a word after it is an arrow. What lies inside “…” is left as it is.
    return re.compile(rf"(?!»(?!\w))(?:{spans})|“[^“”„]*”")


def _in_english_marks(span: re.Match[str]) -> str:
    if span.lastindex is None:
        return span[0]
    inside, closing = span.group(span.lastindex - 1, span.lastindex)
    return "“" + _MARK.sub("'", inside) + ("”" if closing else "")
