"""What every reader gives, and the one way in which it becomes text."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from graphsum.text.sentences import ends_sentence


class Style(Enum):
    """Formatting that changes what the words say. Bold and italics do not."""

    PLAIN = auto()
    SUPERSCRIPT = auto()
    SUBSCRIPT = auto()
    NOTE_MARK = auto()  # the format says that it points to a note
    STRUCK = auto()  # struck out, or deleted under tracked changes


class Span(NamedTuple):
    text: str
    style: Style = Style.PLAIN


Spans = tuple[Span, ...]


class Cell(NamedTuple):
    column: str  # its name, or empty in a table without a header
    spans: Spans


class Kind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    LIST_ITEM = auto()
    TABLE_ROW = auto()
    QUOTATION = auto()
    TURN = auto()  # of one speaker
    CAPTION = auto()
    FOOTNOTE = auto()  # or an entry of a bibliography
    QUOTED_MAIL = auto()  # an earlier message, under a reply


# They are kept as blocks, and are no part of the running text.
ASIDES = frozenset({Kind.CAPTION, Kind.FOOTNOTE, Kind.QUOTED_MAIL})


@dataclass(frozen=True)
class Block:
    kind: Kind
    spans: Spans = ()
    cells: tuple[Cell, ...] = ()  # of a table row, in place of spans
    speaker: str = ""  # of a turn
    level: int = 0  # of a heading, from 1

    @classmethod
    def of(cls, text: str, kind: Kind = Kind.PARAGRAPH, speaker: str = "") -> "Block":
        return cls(kind, (Span(text),), speaker=speaker)

    @property
    def text(self) -> str:
        """On one line."""
        if self.kind is Kind.TABLE_ROW:
            values = ((cell.column, as_text(cell.spans)) for cell in self.cells)
            row = "; ".join(f"{name}: {text}" if name else text for name, text in values if text)
            return f"{row}." if row and not ends_sentence(row) else row
        text = as_text(self.spans)
        return f"{self.speaker}: {text}" if self.speaker and text else text


@dataclass(frozen=True)
class Document:
    blocks: tuple[Block, ...]
    # Where the file states them. A title that is printed is also a heading.
    title: str = ""
    date: datetime.datetime | None = None
    author: str = ""
    unread: tuple[str, ...] = ()  # each a phrase such as "pages 2 to 6, which are scans"
    dateline: str = ""  # a header or a byline that is not in the text, and may hold a date

    @property
    def body(self) -> list[Block]:
        """The blocks of the running text: one for each of its paragraphs."""
        filled = [block for block in self.blocks if block.text]
        return [block for block in filled if block.kind not in ASIDES] or filled

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.body)


def stated_date(text: str) -> datetime.datetime | None:
    """Only ISO 8601 is taken: 03/04/2031 is two different days."""
    try:
        return datetime.datetime.fromisoformat(text.strip().replace("Z", "+00:00"))
    except ValueError:
        return None


_RAISED = str.maketrans("0123456789+-−–=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_FRACTION = re.compile(r"(?<![⁰¹²³⁴-⁹⁻])([⁰¹²³⁴-⁹]+)[/⁄]([₀-₉]+)")
_LEVELLED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "0123456789" * 2)
# Raised by custom alone, as in 1st, 2ème and Mme
_ENDINGS = {"st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "me", "lle"}
_BRACKETED_MARKS = re.compile(r"(\[[^\[\]]*\][\s,–-]*)+")


def as_text(spans: Iterable[Span]) -> str:
    """Struck words and note marks go. Raised and lowered figures never join their neighbours."""
    pieces: list[str] = []
    after_gap = False
    for style, run in groupby((span for span in spans if span.text), lambda span: span.style):
        text = "".join(span.text for span in run)
        if style in (Style.STRUCK, Style.NOTE_MARK):
            after_gap = True
            continue
        if style is not Style.PLAIN:
            text = text.replace(text.strip(), _shifted(text.strip(), style), 1)
        elif after_gap and pieces and re.match(r"[,.;:!?)](?!\d)", text):
            pieces[-1] = pieces[-1].rstrip()
        pieces.append(text)
        after_gap = False
    return " ".join(_FRACTION.sub(_fraction, "".join(pieces)).split())


def _shifted(text: str, style: Style) -> str:
    """As 10⁶ and CO₂, or as 2^n and V_max where Unicode has no such characters."""
    is_raised = style is Style.SUPERSCRIPT
    if re.fullmatch(r"[0-9+\-−–=(), ]+", text):
        return text.translate(_RAISED if is_raised else _LOWERED)
    if is_raised and _BRACKETED_MARKS.fullmatch(text):
        return ""
    if is_raised and text == "TM":
        return "™"
    if (is_raised and text in _ENDINGS) or not any(map(str.isalnum, text)):
        return text
    return ("^" if is_raised else "_") + (text if text.isalpha() else f"({text})")


def _fraction(found: re.Match[str]) -> str:
    follows_number = found.string[found.start() - 1 : found.start()].isdigit()
    return (" " if follows_number else "") + f"{found[1]}/{found[2]}".translate(_LEVELLED)
