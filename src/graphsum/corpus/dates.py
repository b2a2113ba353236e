"""The date that a field states."""

import datetime
import re

from graphsum.corpus.document import stated_date

_LONGEST = 80  # characters
_CHINESE = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?日 ?(?:[(（]?(?:星期|周).[)）]?)?")
_SPREADSHEET_DAYS = re.compile(r"[3-5]\d{4}(\.\d+)?")  # from 1982 to 2064
_UNIX_TIME = re.compile(r"1\d{9}(\d{3}|\.\d+)?")  # in seconds or milliseconds, from 2001 to 2033
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d")  # the day comes first wherever dots are used


def date_of(value: object) -> datetime.datetime | None:
    """None unless the year, the month and the day are certain, which 03/04/2025 is not."""
    text = _CHINESE.sub(r"\1-\2-\3 ", str(value or "")).strip()
    if not 0 < len(text) <= _LONGEST:
        return None
    if _SPREADSHEET_DAYS.fullmatch(text):
        return datetime.datetime(1899, 12, 30) + datetime.timedelta(float(text))
    if _UNIX_TIME.fullmatch(text):
        return datetime.datetime.fromtimestamp(int(text[:10]), datetime.timezone.utc)
    if date := stated_date(text):
        return date
    if _YEAR_FIRST.match(text) or _DOTTED.match(text):
        return date_in_order(text, day_first=not _YEAR_FIRST.match(text))
    readings = {date_in_order(text, day_first) for day_first in (False, True)}
    return readings.pop() if len(readings) == 1 else None


def date_in_order(text: str, day_first: bool) -> datetime.datetime | None:
    from dateutil.parser import parse

    # The parser fills what is missing from a default, so two defaults show what was missing.
    defaults = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3)
    try:
        readings = {
            parse(text, default=default, dayfirst=day_first, tzinfos=lambda _, offset: offset)
            for default in defaults
        }
    except (ValueError, ArithmeticError):
        return None
    return readings.pop() if len(readings) == 1 else None
