"""The dates that a text mentions, in English or Chinese."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphsum.text.lexicon import word_lists

MONTHS = word_lists("names")["dates"][7:]
_NUMBER_OF = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}

_NAMES = [form for name in MONTHS for form in (name, name[:3])] + ["Sept"]
_MONTH = rf"(?P<month>{'|'.join(_NAMES + [name.upper() for name in _NAMES])})\b\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?i:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
_FORMS = [  # the fuller ones first
    re.compile(rf"(?<![0-9A-Za-z]){form}(?![0-9]|[:,.]\d\d)")
    for form in (
        rf"{_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?{_DAY}[日号]?",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<day>\d\d?)(?P<either>[-/.])(?P<month>\d\d?)(?P=either)(?P<year>(?:19|20)?\d\d)",
        rf"{_DAY}(?: of |[ -]){_MONTH}(?:,?[ -]{_YEAR})?",
        rf"{_MONTH}[ -]{_DAY}(?:,?[ -]{_YEAR})?",
        rf"(?P<month>\d\d?) ?月 ?{_DAY} ?[日号]",
        r"(?P<month>\d\d)-(?P<day>\d\d)(?= \d\d:)",
        rf"{_MONTH}[ -]{_YEAR}",
        rf"{_YEAR}(?:年|-(?=\d\d))(?P<month>\d\d?)月?",
    )
]
_CLOCK = re.compile(
    r"(?<![\d:])([01]?\d|2[0-3])[:：]([0-5]\d)(?::\d\d)? ?([ap](?=\.?m))?", re.IGNORECASE
)
_HAN_DIGITS = "〇一二三四五六七八九"
_HAN_NUMBER = re.compile(f"[{_HAN_DIGITS}零十]+(?=[年月日号])")


class Mention(NamedTuple):
    start: int
    end: int
    year: int  # 0 if it is not stated, like the day
    month: int
    day: int
    is_ambiguous: bool = False  # 03/04/2031, which is given as 3 April


def dates_in(text: str) -> list[Mention]:
    """In the order of the text."""
    text = _HAN_NUMBER.sub(_in_digits, text)
    found: list[Mention] = []
    for form in _FORMS if any(map(str.isdigit, text)) else ():
        found += _mentions(form, text)
        text = form.sub(lambda match: "_" * len(match[0]), text)
    return sorted(found)


def clock_in(text: str) -> tuple[int, int] | None:
    """The hour and the minute."""
    if not (found := _CLOCK.search(text)):
        return None
    hour = int(found[1]) % 12 + 12 * (found[3] in "pP") if found[3] else int(found[1])
    return hour, int(found[2])


def _mentions(form: re.Pattern[str], text: str) -> Iterator[Mention]:
    for found in form.finditer(text):
        parts = found.groupdict()
        year, day = int(parts.get("year") or 0), int(parts.get("day") or 0)
        month = _NUMBER_OF.get(parts["month"][:3].lower()) or int(parts["month"])
        either = parts.get("either")
        if either and month > 12:
            day, month = month, day
        is_version = either == "." and year < 100 and len(found[0]) < 8  # 1.2.10
        if 1 <= month <= 12 and day <= 31 and not is_version:
            is_ambiguous = either in ("/", "-") and month != day <= 12
            yield Mention(*found.span(), year + 2000 * (0 < year < 100), month, day, is_ambiguous)


def _in_digits(found: re.Match[str]) -> str:
    tens, ten, ones = found[0].replace("零", "〇").rpartition("十")
    numerals = (tens[-1:] or "一") + (ones or "〇") if ten else ones
    return "".join(str(_HAN_DIGITS.find(numeral) % 10) for numeral in numerals)
