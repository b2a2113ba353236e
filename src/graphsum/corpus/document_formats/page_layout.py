"""Glyphs to the lines of a page. The file's order stands, unless it goes across columns.

Places are in points, along and down the direction of writing. Distances are in font sizes.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise, product
from statistics import median, median_low, mode
from typing import NamedTuple

from graphsum.corpus.document import Span, Spans, Style
from graphsum.text.sentences import ends_sentence

UNKNOWN = "\ufffd"  # a glyph that its font does not name
STROKE = "\u0338"  # TeX draws it before the sign that it negates
WORD_GAP, CELL_GAP = 0.14, 0.9

_ACCENTS = dict(
    zip("`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308"
        "\u030a\u030b\u030c\u0327\u0328", strict=True)
)  # fmt: skip
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT = re.compile(r"[\dA-Za-z]+(?:(?:[.,:/-]|(?<=[A-Za-z]) (?=[A-Za-z]))[\dA-Za-z]+)*")


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    y: float  # of the baseline
    size: float
    bold: bool = False
    angle: int = 0


@dataclass(frozen=True)
class Line:
    """A run of glyphs without a wide gap, or the runs that stand on one baseline."""

    spans: Spans
    left: float
    right: float
    y: float
    size: float
    bold: bool
    angle: int
    runs: tuple["Line", ...] = ()
    page: int = 0
    sideways: bool = False  # to most of its page

    @cached_property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    @cached_property
    def stops(self) -> bool:
        """Whether a sentence ends with it."""
        plain = "".join(span.text for span in self.spans if span.style is Style.PLAIN)
        return ends_sentence(plain.rstrip())

    @property
    def goes_on(self) -> bool:
        """Whether it could start inside a sentence."""
        return self.text[0].isalpha() and not self.text[0].isupper()

    def overlaps(self, other: "Line") -> bool:
        return self.left < other.right and other.left < self.right


def runs(glyphs: Iterable[Glyph]) -> list[Line]:
    groups: list[list[Glyph]] = []
    last = None
    for glyph in _printed_once(glyphs):
        if glyph.text.strip():
            if not (last and _adjoins(last, glyph)):
                groups.append([])
            last = glyph
        if groups and glyph.text:
            groups[-1].append(glyph)
    return [_run(_with_accents(group)) for group in groups]


def _printed_once(glyphs: Iterable[Glyph]) -> Iterator[Glyph]:
    """Bold and shadows are made by printing again, a little to the side."""
    seen: dict[tuple[str, float, float], Glyph] = {}
    for glyph in glyphs:
        x, y = glyph.left // 2, glyph.y // 2
        near = filter(
            None, map(seen.get, product([glyph.text], (x - 1, x, x + 1), (y - 1, y, y + 1)))
        )
        reach = min(0.6 * (glyph.right - glyph.left), 0.12 * glyph.size)
        if not any(max(abs(g.left - glyph.left), abs(g.y - glyph.y)) < reach for g in near):
            seen[glyph.text, x, y] = glyph
            yield glyph


def _adjoins(last: Glyph, glyph: Glyph) -> bool:
    small, large = sorted((last.size, glyph.size))
    beside = last.left - 1.5 * large < glyph.left < last.right + CELL_GAP * small
    is_initial = last.size > 2 * glyph.size and glyph.left > last.left  # dropped by some lines
    reach = large if is_initial else 0.7 * large
    return beside and abs(glyph.y - last.y) < reach and glyph.angle == last.angle


def _with_accents(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """TeX draws an accent and its letter as two glyphs in one place."""
    joined = [glyphs[0]]
    for glyph in glyphs[1:]:
        accent, letter = (glyph, joined[-1]) if glyph.text in _ACCENTS else (joined[-1], glyph)
        is_over = letter.left < (accent.left + accent.right) / 2 < letter.right
        if accent.text in _ACCENTS and is_over and letter.text.isalpha():
            text = letter.text.replace("ı", "i") + _ACCENTS[accent.text]
            joined[-1] = letter._replace(text=unicodedata.normalize("NFC", text))
        elif joined[-1].text == STROKE and joined[-1].right <= joined[-1].left:
            joined[-1] = glyph._replace(text=unicodedata.normalize("NFC", glyph.text + STROKE))
        else:
            joined.append(glyph)
    return joined


def _run(glyphs: list[Glyph]) -> Line:
    ink = [glyph for glyph in glyphs if glyph.text.strip()]
    letters = [glyph for glyph in ink if glyph.text.isalnum()] or ink
    if len(ink) >= 12:  # in a short run, an exponent may be longer than its base
        baseline = median_low(glyph.y for glyph in letters)
        letters = [glyph for glyph in letters if abs(glyph.y - baseline) < 0.1 * glyph.size]
    size, y = max((glyph.size, glyph.y) for glyph in letters)
    is_mirrored = 2 * len(_RIGHT_TO_LEFT.findall("".join(g.text for g in ink))) > len(ink)
    if is_mirrored:
        glyphs = sorted(glyphs, key=lambda glyph: glyph.left)
    gaps = [0.0, *(after.left - before.right for before, after in pairwise(glyphs))]
    is_lettering = len(ink) > 5 and all(glyph.text.isalpha() for glyph in ink)
    space = WORD_GAP * size + (max(0, median(gaps)) if is_lettering else 0)
    pieces = []
    for glyph, gap in zip(glyphs, gaps, strict=True):
        style = Style.PLAIN
        if glyph.size < 0.9 * size and abs(glyph.y - y) > 0.1 * size and glyph.text.strip():
            style = Style.SUPERSCRIPT if glyph.y < y else Style.SUBSCRIPT
        pieces += [(" ", Style.PLAIN)] * (gap > space) + [(glyph.text, style)]
    while not pieces[-1][0].strip():
        pieces.pop()
    styled = groupby(pieces, lambda piece: piece[1])
    spans = tuple(Span("".join(text for text, _ in group), style) for style, group in styled)
    if is_mirrored:
        backwards = "".join(text for text, _ in reversed(pieces)).strip()
        text = _LEFT_TO_RIGHT.sub(lambda match: match[0][::-1], backwards)
        spans = (Span(unicodedata.normalize("NFKC", text)),)
    left, right = min(glyph.left for glyph in ink), max(glyph.right for glyph in ink)
    bold = sum(glyph.bold for glyph in ink) > 0.9 * len(ink)
    return Line(spans, left, right, y, round(size, 1) or size, bold, ink[0].angle)


def legible(page: list[Line]) -> list[Line]:
    """A few unknown symbols stay, to show where something is missing."""
    known = [run for run in page if 2 * run.text.count(UNKNOWN) < len(run.text.replace(" ", ""))]
    has_lost_words = any(len(run.text) > 10 for run in set(page) - set(known))
    return known if has_lost_words or not known else page


def lines(page: list[Line], number: int) -> list[Line]:
    angles: Counter[int] = Counter()
    for run in page:
        angles[run.angle] += len(run.text)
    upright = max(angles, key=angles.__getitem__, default=0)
    text = _without_line_numbers([run for run in page if run.angle == upright])
    found = [_line(row, number) for column in _columns(text) for row in _rows(column)]
    return found + [
        replace(run, page=number, sideways=True) for run in page if run.angle != upright
    ]


def _is_prose(run: Line) -> bool:
    return run.goes_on and run.right - run.left > 8 * run.size


def _without_line_numbers(page: list[Line]) -> list[Line]:
    """They count the lines of running text, from outside its edge."""
    prose = list(filter(_is_prose, page))
    if not prose or not any(run.stops for run in page):
        return page
    left, right = min(run.left for run in prose), max(run.right for run in prose)
    for margin in ([r for r in page if r.right < left], [r for r in page if r.left > right]):
        numbers = [run for run in margin if run.text.isdecimal() and len(run.text) < 6]
        numbers.sort(key=lambda run: run.y)
        steps = [int(after.text) - int(before.text) for before, after in pairwise(numbers)]
        if len(steps) < 2 or (step := mode(steps)) not in (1, 2, 5, 10):
            continue
        top, bottom = numbers[0].y, numbers[-1].y
        beside = {round(run.y) for run in page if top <= run.y <= bottom and run.left >= left}
        has_header = any(0 < top - run.y < 2 * run.size for run in margin)
        is_regular = steps.count(step) > 0.7 * len(steps)
        counts = is_regular and 0.45 * len(beside) <= len(steps) * step + 1
        if counts and not has_header and (bottom - top) / len(steps) > 0.8 * step * prose[0].size:
            dropped = set(numbers)
            page = [run for run in page if run not in dropped]
    return page


def _columns(page: list[Line], depth: int = 0) -> Iterator[list[Line]]:
    """Prose that keeps jumping to prose beside it was stored row by row."""
    jumps = [
        (before, after)
        for before, after in pairwise(page)
        if before.right < after.left and abs(after.y - before.y) < 1.5 * after.size
        if all(run.right - run.left > 8 * run.size for run in (before, after))
    ]
    starts = Counter(round(after.left) for _, after in jumps if after.goes_on)
    gutter, count = starts.most_common(1)[0] if starts else (0, 0)
    if count < 2 or depth > 4 or not any(before.goes_on for before, _ in jumps):
        yield page
        return
    crossings = {before for before, after in jumps if round(after.left) == gutter}
    for _, group in groupby(page, lambda run: run.left < gutter - 1 < run.right):
        band = list(group)
        if sum(run in crossings for run in band) < 2:
            yield band
        else:
            yield from _columns([run for run in band if run.left < gutter - 1], depth + 1)
            yield from _columns([run for run in band if run.left >= gutter - 1], depth + 1)


def _rows(column: Iterable[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for run in column:
        first = rows[-1][0] if rows else None
        reach = 0.5 if run.text.strip(UNKNOWN) else 1  # tall brackets hang from above
        if first and abs(run.y - first.y) < reach * max(run.size, first.size):
            rows[-1].append(run)
        else:
            rows.append([run])
    return rows


def _line(row: list[Line], page: int) -> Line:
    longest = max(row, key=lambda run: len(run.text))
    row.sort(key=lambda run: run.left, reverse=bool(_RIGHT_TO_LEFT.match(longest.text)))
    spans = tuple(span for run in row for span in (Span(" "), *run.spans))[1:]
    left, right = min(run.left for run in row), max(run.right for run in row)
    return replace(longest, spans=spans, left=left, right=right, runs=tuple(row), page=page)
