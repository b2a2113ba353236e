"""Chats and meetings as programs export them: the speakers stay, and the times go."""

import datetime
import re
from collections.abc import Iterator, Sequence

from graphsum.corpus.dates import date_in_order, date_of
from graphsum.corpus.document import Block, Document, Kind
from graphsum.text.paragraphs import split_paragraphs

PREAMBLE_LINES = 8  # such as a title and who was there

_TIME = r"\d\d?:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?(?:\s?[AaPp]\.?[Mm]\b\.?)?"
_DAY = r"(?P<day>\d{1,4}[-/.]\d\d?[-/.]\d{1,4})"
_STAMP = rf"(?P<stamp>[\[(]?(?:{_DAY},?[ T])?{_TIME}[\])]?)"
_NAME = r"(?P<name>(?:[^\W\d_]|[+~@])[^\s:：,]{0,24}(?:,? [^\s:：,]{1,24}){0,3}?)"
_CUE = rf"(?P<stamp>{_TIME} --> {_TIME})"
# What opens a turn. Its words follow on the same line, or below.
_OPENINGS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"^{_CUE}\n{_NAME}$",
        rf"^{_STAMP}\s(?:From\s+)?(?:[-–] )?{_NAME}(?: to Everyone)? ?(?::\s|：)",
        rf"^{_STAMP} <[ @+]?{_NAME}>",
        rf"^{_NAME},? {_STAMP}(?::\s|$)",
    )
]
_DATED_NOTICE = re.compile(rf"^\[?{_DAY},? {_TIME}(?:\]| -) ", re.MULTILINE)  # as "Ann joined"
_ANY_TIME = re.compile(r"\d:\d")
_LOG_LEVELS = {"DEBUG", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "CRITICAL", "FATAL"}


def with_turns(document: Document) -> Document:
    """Any document that is no transcript stays as it is."""
    if any(block.kind not in (Kind.PARAGRAPH, Kind.HEADING) for block in document.blocks):
        return document
    typed = "\n\n".join(map(_with_line_breaks, document.blocks)) or document.text
    if not _ANY_TIME.search(typed[:4000]):
        return document
    lines = (" ".join(line.replace("\u200e", "").split()) for line in typed.splitlines())
    text = ("\n".join(filter(None, lines)) if document.blocks else "\n".join(lines)).strip()
    for opening in _OPENINGS:
        found = list(opening.finditer(text))
        if _is_transcript(text, found):
            days = [day for match in found if (day := match.groupdict().get("day"))]
            return Document(
                tuple(_blocks(text, found)),
                title=document.title,
                date=_last_day(list(dict.fromkeys(days))) or document.date,
                author=document.author,
                unread=document.unread,
                dateline=document.dateline,
            )
    return document


def _with_line_breaks(block: Block) -> str:
    typed = "".join(span.text for span in block.spans)
    return typed if " ".join(typed.split()) == block.text else block.text


def _is_transcript(text: str, openings: Sequence[re.Match[str]]) -> bool:
    """In a timeline, an agenda or a log the times are facts, and few of their labels recur."""
    if not openings or _lines(text[: openings[0].start()]) > PREAMBLE_LINES:
        return False
    if "-->" in openings[0]["stamp"]:
        return True
    speakers = {opening["name"] for opening in openings}
    if len(speakers) < 2 or any(name.split()[0].upper() in _LOG_LEVELS for name in speakers):
        return False
    is_exported = openings[0]["stamp"].startswith("[") or " - " in openings[0][0]
    has_day = bool(openings[0]["day"])
    recur = 3 * len(speakers) <= 2 * len(openings)
    return (recur or (is_exported and has_day)) and 8 * len(openings) >= _lines(text)


def _lines(text: str) -> int:
    return sum(map(bool, text.split("\n")))


def _blocks(text: str, openings: Sequence[re.Match[str]]) -> Iterator[Block]:
    yield from map(Block.of, split_paragraphs(_DATED_NOTICE.sub("", text[: openings[0].start()])))
    ends = [*(opening.start() for opening in openings[1:]), len(text)]
    for opening, end in zip(openings, ends, strict=True):
        speech, *notices = _DATED_NOTICE.split(text[opening.end() : end])[::2]
        yield from (Block.of(line, Kind.TURN, opening["name"]) for line in split_paragraphs(speech))
        yield from map(Block.of, notices)


def _last_day(days: Sequence[str]) -> datetime.datetime | None:
    """Of the two orders of day and month, the right one brings the messages closer together."""
    if len(days) < 2 or date_of(days[-1]):
        return date_of(days[-1]) if days else None
    spans = {}
    for day_first in (True, False):
        dates = [date for day in days if (date := date_in_order(day, day_first))]
        if len(dates) == len(days):
            spans[max(dates) - min(dates)] = dates[-1]
    return spans[min(spans)] if spans else None
