"""Text to paragraphs. A line is one, unless the text was wrapped at a fixed width."""

import re
from collections.abc import Sequence
from itertools import pairwise

from graphsum.text.chinese import WIDE, gap
from graphsum.text.sentences import ends_sentence

WIDTHS = range(25, 141)  # columns at which text may have been wrapped

_WIDE = re.compile(f"[{WIDE}]")
_LIST_ITEM = re.compile(r"[-*•·]\s|\d{1,2}[.)]\s")


def split_paragraphs(text: str) -> list[str]:
    lines = [line.strip() for line in text.splitlines()]
    width = _wrapping_width(lines)
    paragraphs: list[list[str]] = []
    for before, line in pairwise(["", *lines]):
        if width and _runs_on(before, line, width):
            broken_word = before[-1] == "-" and before[-2:-1].isalpha()
            paragraphs[-1] += ["" if broken_word else gap(before, line), line]
        elif line:
            paragraphs.append([line])
    return ["".join(parts) for parts in paragraphs]


def _wrapping_width(lines: Sequence[str]) -> int | None:
    """Wrapped text has full lines, and most of them end in the middle of a sentence."""
    widths = sorted(_columns(line) for line in lines if line)
    width = widths[len(widths) * 9 // 10] if widths else 0  # a long address may stick out
    if width not in WIDTHS:
        return None
    full = [(line, after) for line, after in pairwise(lines) if _is_full(line, after, 0.75 * width)]
    broken = [after for line, after in full if not ends_sentence(line)]
    # Headlines end without a stop too, but each begins with a capital.
    goes_on = any(after[0].islower() or _WIDE.match(after) for after in broken)
    return width if goes_on and 2 * len(broken) >= len(full) else None


def _runs_on(line: str, after: str, width: int) -> bool:
    if not (line and after) or _LIST_ITEM.match(after):
        return False
    if ends_sentence(line):
        return _is_full(line, after, 0.95 * width)
    return after[0].islower() or _is_full(line, after, 0.75 * width)


def _is_full(line: str, after: str, width: float) -> bool:
    """Whether the first word `after` it would have had no room."""
    if not (line and after):
        return False
    word = after[0] if _WIDE.match(after) else after.split(maxsplit=1)[0]
    return _columns(line) + 1 + _columns(word) > width


def _columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))
