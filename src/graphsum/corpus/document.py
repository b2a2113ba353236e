"""What every reader gives, and the one way in which it becomes text."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple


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
            return "; ".join(f"{name}: {text}" if name else text for name, text in values if text)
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

    @property
    def body(self) -> list[Block]:
        """The blocks of the running text: one for each of its paragraphs."""
        filled = [block for block in self.blocks if block.text]
        return [block for block in filled if block.kind not in ASIDES] or filled

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.body)


_RAISED = dict(zip("0123456789+-−–=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾", strict=True))
_LOWERED = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))


def as_text(spans: Iterable[Span]) -> str:
    """Raised and lowered figures stay so, and never join the number before them."""
    return " ".join("".join(_pieces(spans)).split())


def _pieces(spans: Iterable[Span]) -> Iterator[str]:
    for style, run in groupby(spans, lambda span: span.style):
        text = "".join(span.text for span in run)
        if style is Style.PLAIN:
            yield text
        elif style in (Style.SUPERSCRIPT, Style.SUBSCRIPT):
            shifted = _RAISED if style is Style.SUPERSCRIPT else _LOWERED
            yield "".join(shifted.get(character, character) for character in text)
