"""When each document was written, by its fields, its head, its name, its foot or its opening."""

import datetime
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from graphsum.text.dates import MONTHS, Mention, clock_in, dates_in
from graphsum.text.lexicon import word_lists
from graphsum.text.sentences import ends_sentence, split_sentences
from graphsum.text.words import count_words

HEAD, FOOT = 6, 3  # paragraphs
LINE_WORDS = 16  # of a line that is there to give the date
DATELINE = 40  # characters before a date that opens a text
FARTHEST = datetime.timedelta(400)  # from the other documents, of a date in a first sentence
HEADER_FIELDS = {name: kind for kind, names in word_lists("header lines").items() for name in names}

_AHEAD = re.compile(  # what stands before the date of something to come
    r"(?:\b(?:to|for|by|until|due|from|before|since|deadline|next \w+|\w+ date)"
    r"\W+(?:\w+day\W+)?|[至到于自])$",
    re.IGNORECASE,
)
_NEXT_FIELD = re.compile(r"(?<=[^\s:]) (?:[|·] )?(?=[A-Z][a-z]+(?: by| date)?: |[^\W\d]{2,4}：)")
_ROW = re.compile(
    r"^(?:\| |\w+: )([\w /]{2,25})(?: \| |; \w+: )([^|;]+?)(?: \||\.)$"
)  # of two cells
_BYLINE = re.compile(r"By [A-Z]")
_LABEL = re.compile(r"\W*(\D{1,30}?)\W*[:：]")
_OWN_DATE = re.compile(f"(?:(?:{'|'.join(word_lists('dating')['own'])})_?)+")
_PAST = re.compile(r"\b(?:\w{3,}ed|was|were|had|said|met|held|took|began)\b")
_NOT_ITS_OWN = re.compile(r"\b(?:will|is|are|schedul|plann|postpon|moved|expect)|将|定于|计划")


class Dating(NamedTuple):
    moment: datetime.datetime  # with a zone
    has_year: bool = True  # if no document states one, the moment's is only the likeliest
    has_day: bool = True

    @property
    def has_time(self) -> bool:
        return self.moment.time() != datetime.time()

    def written(self, year: bool = True, time: bool = False, chinese: bool = False) -> str:
        at, year = self.moment, self.has_year and (year or not self.has_day)
        clock = f" {at:%H:%M}" * (time and self.has_time)
        if chinese:
            return f"{at.year}年" * year + f"{at.month}月" + f"{at.day}日" * self.has_day + clock
        return f"{at.day} " * self.has_day + MONTHS[at.month - 1] + f" {at.year}" * year + clock


class _Found(NamedTuple):
    date: Mention
    clock: tuple[int, int] | None = None
    is_in_passing: bool = False  # in a sentence, where it may be an event's


def datings_of(
    fields: Sequence[datetime.datetime | None],
    names: Sequence[str],
    titles: Sequence[str],
    documents: Sequence[Sequence[str]],
) -> list[Dating | None]:
    """The documents settle each other's missing years, and whether 03/04 is in March."""
    found = [
        None if field else next(_candidates(name, title, paragraphs), None)
        for field, name, title, paragraphs in zip(fields, names, titles, documents, strict=True)
    ]
    if any(each and each.date.is_ambiguous for each in found) and _is_month_first(documents):
        found = [each and _swapped(each) for each in found]
    stated = [Dating(f) if f else e and _dating(e) for f, e in zip(fields, found, strict=True)]
    known = sorted(dating.moment for dating in stated if dating)
    anchor = known[len(known) // 2] if known else _latest_past(found)
    datings = [
        dating or (each and _nearest(each, anchor, has_year=bool(known)))
        for dating, each in zip(stated, found, strict=True)
    ]
    return [
        None if each and each.is_in_passing and _is_far(dating, datings) else dating
        for dating, each in zip(datings, found, strict=True)
    ]


def ranks_of(datings: Sequence[Dating | None]) -> list[int | None]:
    """From 0 for the oldest. Times order a day's documents only if all of them have one."""
    untimed = {d.moment.date() for d in datings if d and not d.has_time}
    keys = [
        d
        and (
            datetime.datetime.combine(d.moment.date(), datetime.time(), datetime.timezone.utc)
            if d.moment.date() in untimed
            else d.moment
        )
        for d in datings
    ]
    ranks = {key: rank for rank, key in enumerate(sorted(set(filter(None, keys))))}
    return [ranks[key] if key else None for key in keys]


def fields_in(line: str) -> list[str]:
    """Markdown runs the lines of a header together: `Status: open Date: 3 March`."""
    return _NEXT_FIELD.split(line) if len(line) < 400 and not ends_sentence(line) else [line]


def _candidates(name: str, title: str, paragraphs: Sequence[str]) -> Iterator[_Found]:
    """The surest first."""
    head = [text.strip("#*_ ") for text in paragraphs[:HEAD]]
    lines = [part for text in head for part in fields_in(_as_field(text))]
    lines = [text for text in lines if _is_line(text) and text[:2] not in ("- ", "| ", "• ")]
    lines = [text for text in lines if not text.lower().startswith(("subject", "re:", "主题"))]
    alone = [text for text in lines if is_mostly_date(text)]
    alone.sort(key=lambda text: not _label(text) and text.split()[0].lower() not in HEADER_FIELDS)
    first = [text for text in head[:1] if _is_line(text) and _label(text) not in HEADER_FIELDS]
    bylines = [text for text in head if _BYLINE.match(text) and count_words(text) <= LINE_WORDS]
    unlabelled = [text for text in lines if _label(text) in ("", *HEADER_FIELDS)]
    stem = re.sub(r"\.\w{2,4}$", "", name.rpartition("/")[2]).replace("_", "-").title()
    foot = filter(is_mostly_date, filter(_is_line, paragraphs[HEAD:][-FOOT:] or head[-1:]))
    found = [
        _Found(date, clock_in(text))
        for text in chain(
            alone,
            [stem, name.replace("_", "-")],
            foot,
            [title],
            lines[:1],
            first,
            unlabelled,
            bylines,
        )
        for date in dates_in(text)[-1:]
        if _is_header(_label(text)) or not _AHEAD.search(text[: date.start])
    ]
    yield from sorted(found, key=lambda each: not each.date.day)
    opening = next((text for text in head if ends_sentence(text) and count_words(text) > 5), "")
    for sentence in split_sentences(opening[:600])[:1] if opening else ():
        for date in dates_in(opening[:600])[:1]:
            before, after = opening[: date.start], opening[date.end :]
            is_dateline = len(before) < DATELINE and re.match(r" ?[(（—–:讯电-]", after)
            is_past = date.start < DATELINE / 2 or _PAST.search(before)
            is_told = date.start < len(sentence) and is_past and not _NOT_ITS_OWN.search(sentence)
            is_stated = before.lower().endswith(("as of ", "截至"))
            if date.day and (is_stated or ((is_dateline or is_told) and not _AHEAD.search(before))):
                yield _Found(date, None, not is_dateline)


def _as_field(text: str) -> str:
    """A table may hold the header: `| Date | 4 March |`."""
    row = _ROW.match(text)
    return f"{row[1]}: {row[2]}" if row and _is_header(_label(f"{row[1]}:")) else text


def _label(text: str) -> str:
    """Of a field, as `HEADER_FIELDS` has it."""
    found = _LABEL.match(text)
    return "_".join(found[1].lower().split()) if found else ""


def _is_header(label: str) -> bool:
    """`Date of report` is of the document itself, and `Launch date` is not."""
    return label in HEADER_FIELDS or bool(_OWN_DATE.fullmatch(label))


def _is_line(text: str) -> bool:
    is_short = count_words(text) <= LINE_WORDS * (1 if text.isascii() else 2)
    return is_short and (not ends_sentence(text) or is_mostly_date(text))


def is_mostly_date(text: str) -> bool:
    """Such as `Posted on Monday, 3 March`, or `Date: 3 March, in the town hall`."""
    if label := _label(text):
        return _is_header(label) and HEADER_FIELDS.get(label) != "author"
    rests = (text[: date.start] + text[date.end :] for date in dates_in(text)[:1])
    return any(len(re.findall(r"[^\W\d]+", rest)) <= 2 and len(rest) < 25 for rest in rests)


def _is_month_first(documents: Sequence[Sequence[str]]) -> bool:
    """As the dates that leave no doubt are written. Those in figures count most."""
    votes = 0
    for text in (text for paragraphs in documents for text in paragraphs[:50] if text.isascii()):
        for date in dates_in(text):
            written = text[date.start : date.end]
            first = re.split(r"\D", written)[0]
            if date.day not in (0, date.month) and not date.is_ambiguous and len(first) < 4:
                is_day = bool(first) and int(first) == date.day
                votes += (-1 if is_day else 1) * (1 if written.lower() != written else 100)
    return votes >= 0


def _swapped(found: _Found) -> _Found:
    date = found.date
    swapped = date._replace(month=date.day, day=date.month)
    return found._replace(date=swapped) if date.is_ambiguous else found


def _dating(found: _Found, year: int = 0) -> Dating | None:
    date, (hour, minute) = found.date, found.clock or (0, 0)
    with suppress(ValueError):  # no year, or 30 February
        moment = datetime.datetime(date.year or year, date.month, date.day or 1, hour, minute)
        return Dating(moment.replace(tzinfo=datetime.timezone.utc), has_day=bool(date.day))
    return None


def _nearest(found: _Found, anchor: datetime.datetime, has_year: bool) -> Dating | None:
    choices = filter(None, (_dating(found, anchor.year + step) for step in (0, 1, -1)))
    best = min(choices, key=lambda dating: abs(dating.moment - anchor), default=None)
    return best and best._replace(has_year=has_year)


def _latest_past(found: Sequence[_Found | None]) -> datetime.datetime:
    """The middle of dates without a year, which are taken to lie as close together as they can."""
    now = datetime.datetime.now(datetime.timezone.utc)
    days = sorted({30.5 * (each.date.month - 1) + each.date.day for each in found if each}) or [0]
    gap, last = max((b - a, a) for a, b in zip(days, [*days[1:], days[0] + 366], strict=True))
    year = now.year - (last > now.timetuple().tm_yday + 2)
    start = datetime.datetime(year, 1, 1, tzinfo=datetime.timezone.utc)
    return start + datetime.timedelta(last - (366 - gap) / 2)


def _is_far(dating: Dating | None, datings: Sequence[Dating | None]) -> bool:
    others = (other for other in datings if other and other is not dating)
    return not (dating and any(abs(other.moment - dating.moment) < FARTHEST for other in others))
