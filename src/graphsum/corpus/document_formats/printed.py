"""The lines of printed pages to blocks. Where a line could be either, it is kept as text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from graphsum.corpus.document import ASIDES, Block, Cell, Kind, Span, Spans, Style, as_text
from graphsum.corpus.document_formats.page_layout import Line

_PAGE_NUMBER = re.compile(
    r"[-–— ]*((?i:page |p\. ?)|第 ?)?(\d{1,3}|[ivx]{1,5})( ?(of|/) ?\d+| ?页)?[-–— ]*"
)
_NUMBER_IN_HEAD = re.compile(r"^\d{1,4}\b|\b\d{1,4}$|(?<=page )\d{1,4}\b", re.IGNORECASE)
_CAPTION = re.compile(
    r"(?:(?i:figure|fig\.|table)|[图表]) ?(?:[A-Z]?\d+(?:[.-]\d+)?|[IVX]+)"
    r"(?: ?[:：|]|(?:\.| [–—-]) (?![a-z]))"
)
_BULLET = re.compile(r"[•◦▪■●○‣∙►✓]\s*|[-–*·]\s+(?=[^\d\s.])")
_MARKER = re.compile(rf"{_BULLET.pattern}|(\(?(\d\d?|[a-z]|[ivx]+)\)|\d\d?\.|\[\d+\])\s")
_NOTE = re.compile(r"(\d{1,3}(?= ?[A-Z“\"]| ?http)|[*†‡])")
_BEFORE_MARK = re.compile(r"([^\W\d]{4}|[.,;:!?”\"])$")  # not a number or a unit
_LEADER = re.compile(r"(?<![. ]) ?(?:[.·] ?){4,}+ *(?=[\divxlc][\divxlc, ]*$)")
_BIBLIOGRAPHY = re.compile(
    r"([\dIVX]+\.? )?(references|bibliography|(works|literature) cited|参考文献):?", re.IGNORECASE
)
_CITES = re.compile(r"^\[\d+\]|\b(1[89]|20)\d\d[a-z]?[).,;:]|https?://|\bdoi\b")
_NEXT_PART = re.compile(r"appendi|chapter \w+|acknowledg|supplementary|附录", re.IGNORECASE)
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_WORD = re.compile(r"\w+(?:[-‐]\w+)*")
_KEEP_THEIR_HYPHEN = {"self", "well", "half", "cross", "long", "short", "high", "low", "non"}
_ENDINGS = {"er", "ers", "ered", "est", "ly", "ing", "ings", "en", "ened", "age", "ish", "way"}


@dataclass
class _Passage:
    lines: list[Line]
    kind: Kind = Kind.PARAGRAPH
    cells: tuple[Cell, ...] = ()


def blocks(pages: Sequence[list[Line]]) -> list[Block]:
    lines = [line for page in pages for line in page]
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    size = sizes.most_common(1)[0][0]
    wraps = ((b.y - a.y) / b.size for a, b in pairwise(lines) if b.goes_on and not a.stops)
    spacing = median([step for step in wraps if 0.8 < step < 3] or [1.35])
    passages = []
    for page in _without_running_heads(pages, size, spacing):
        found = list(_passages(page, spacing))
        floor = [line for line in page if line.size > 0.93 * size and not line.sideways][-200:]
        for passage in found:
            passage.kind = _kind(passage, size, floor)
        passages += _with_note_marks(found)
    passages = _rejoined(passages)
    words = Counter(_WORD.findall("\n".join(x.text for x in lines).lower().replace("‐", "-")))
    ranks = sorted({p.lines[0].size for p in passages if p.kind is Kind.HEADING}, reverse=True)
    made = [_block(passage, words, ranks) for passage in passages]
    return list(_with_contents_aside(_with_bibliography_aside(made)))


def _without_running_heads(
    pages: Sequence[list[Line]], size: float, spacing: float
) -> list[list[Line]]:
    """They stand apart at the top or the foot, and come again in the same place."""
    apart = {line for page in pages for line in _outer(page, spacing) if line.size < 1.15 * size}
    ends = (end(page, key=lambda line: line.y) for page in pages if page for end in (min, max))
    outer = apart | {line for line in ends if line.text.isdecimal()}
    seen = Counter(form for line in outer for form in _forms(line))
    often = 2 if len(pages) < 6 else 3
    heads = {line for line in outer if any(seen[form] >= often for form in _forms(line))}
    heads |= {line for line in apart if _PAGE_NUMBER.fullmatch(line.text)}
    kept = [[line for line in page if line not in heads] for page in pages]
    return kept if any(kept) else list(pages)


def _outer(page: Sequence[Line], spacing: float) -> set[Line]:
    down = sorted((line for line in page if not line.sideways), key=lambda line: line.y)
    outer = set(down) if len(down) == 1 else set()
    for edge in (down[:4], down[:-5:-1]):
        for count, (line, inner) in enumerate(pairwise(edge), 1):
            is_apart = abs(inner.y - line.y) > 1.4 * spacing * line.size
            if is_apart and abs(line.y - edge[0].y) < 3 * line.size:
                outer.update(edge[:count])
    return outer


def _forms(line: Line) -> set[tuple[object, ...]]:
    """A running head stays the same, but for a number that counts with the pages."""
    text, ends = line.text, (line.runs[0].text, line.runs[-1].text)
    forms: set[tuple[object, ...]] = {(text,)}
    for number in _NUMBER_IN_HEAD.finditer(text):
        offset = int(number[0]) - line.page
        if number[0] in ends and line.runs[-1].left - line.runs[0].right > 4 * line.size:
            forms.add((offset,))  # beside the name of each chapter
        elif not line.stops:
            forms.add((text[: number.start()], offset, text[number.end() :]))
    return {(round(line.y / 4), *form) for form in forms}


def _passages(page: Sequence[Line], spacing: float) -> Iterator[_Passage]:
    current: list[Line] = []
    for has_cells, group in groupby(page, _has_cells):
        lines = list(group)
        if has_cells and (rows := _table(lines)):
            yield from rows
            current = []
            continue
        for line in lines:
            if entry := _entry(line):
                yield _Passage([line], Kind.TABLE_ROW, tuple(Cell("", (Span(x),)) for x in entry))
                current = []
            elif current and _wraps(current, line, spacing):
                current.append(line)
            else:
                current = [line]
                yield _Passage(current)


def _entry(line: Line) -> list[str]:
    """The title and the page of a line that could be in a table of contents."""
    if _LEADER.search(line.text):
        return _LEADER.split(line.text)
    *title, page = line.runs or [line]
    is_far = title and page.text.isdecimal() and page.left - title[-1].right > 3 * line.size
    return [" ".join(run.text for run in title), page.text] if is_far else []


def _has_cells(line: Line) -> bool:
    is_item = len(line.runs) == 2 and _MARKER.fullmatch(f"{line.runs[0].text} ")
    has_gap = any(
        max(b.left - a.right, a.left - b.right) > b.size / 2 for a, b in pairwise(line.runs)
    )
    return has_gap and not is_item and not _LEADER.search(line.text)


def _table(lines: Sequence[Line]) -> list[_Passage]:
    """Rows whose gaps line up. Justified text has wide gaps too, but narrower and by chance."""
    starts, edge = [], float("-inf")
    for run in sorted((run for line in lines for run in line.runs), key=lambda run: run.left):
        if run.left > edge:
            starts.append(run.left)
        edge = max(edge, run.right)
    gap = max((b.left - a.right) / b.size for line in lines for a, b in pairwise(line.runs))
    is_plain = len(lines) > 2 or (gap > 2 and not lines[0].text.endswith("-"))
    if len(lines) < 2 or not 2 <= len(starts) <= 50 or not is_plain:
        return []
    grid = [
        [
            tuple(s for run in line.runs if a <= run.left < b for s in (Span(" "), *run.spans))[1:]
            for a, b in pairwise([*starts, float("inf")])
        ]
        for line in lines
    ]
    figures = [[bool(cell) and _is_figure(cell) for cell in row] for row in grid]
    over_figures = not any(figures[0]) and any(map(all, zip(*figures[1:], strict=True)))
    in_bold = all(run.bold for run in lines[0].runs) and not all(r.bold for r in lines[1].runs)
    is_filled = all(grid[0][1:]) and all(map(any, zip(*grid[1:], strict=True)))
    header = int(is_filled and (in_bold or over_figures))
    names = [as_text(cell) if header else "" for cell in grid[0]]
    rows = zip(lines[header:], grid[header:], strict=True)
    return [_Passage([line], Kind.TABLE_ROW, tuple(map(Cell, names, row))) for line, row in rows]


def _is_figure(cell: Spans) -> bool:
    return bool(re.match(r"\W{0,2}\d", cell[0].text))


def _wraps(lines: Sequence[Line], line: Line, spacing: float) -> bool:
    """Whether the line is the next of the paragraph."""
    first, last, size = lines[0], lines[-1], line.size
    is_under = 0 < line.y - last.y < 1.2 * spacing * size and line.overlaps(last)
    if not is_under or abs(size - last.size) > 0.07 * size or line.sideways or last.sideways:
        return False
    right = max(other.right for other in (*lines[-3:], line))
    word = (line.right - line.left) * len(_UNSPACED.split(line.text.split()[0])[0]) / len(line.text)
    room = right - last.right - word
    is_short = room > (2 * size if last.stops else max(2 * size, 0.25 * (right - last.left)))
    if _MARKER.match(line.text):
        in_list = _MARKER.match(first.text) and line.left < first.left + size / 2
        return not (
            in_list or is_short or last.stops or last.text[-1] in ":;" or line.text[0] == "•"
        )
    if line.text[0].islower() and not last.stops and not (last.bold and is_short):
        return True
    if last.stops and (_CAPTION.match(line.text) or line.spans[0].style is Style.SUPERSCRIPT):
        return False
    hangs = len(lines) == 1 and (line.left < last.left or room < 0)
    is_shifted = abs(line.left - last.left) > 0.7 * size and not hangs
    leaves_list = _BULLET.match(first.text) and line.left < first.left + size / 4
    return not (is_short or line.bold != last.bold or (last.stops and (is_shifted or leaves_list)))


def _kind(passage: _Passage, size: float, body: Sequence[Line]) -> Kind:
    first, last = passage.lines[0], passage.lines[-1]
    if passage.cells:
        return passage.kind
    if first.sideways or (_CAPTION.match(first.text) and len(passage.lines) < 12):
        return Kind.CAPTION
    is_marked = first.spans[0].style is Style.SUPERSCRIPT or _NOTE.match(first.text)
    if is_marked and first.size < 0.93 * size:
        beside = [line.y for line in body if line.overlaps(first)]
        if beside and max(beside) < first.y:
            return Kind.FOOTNOTE
    stands_out = first.size > 1.12 * size or (first.bold and last.bold and first.size > 0.93 * size)
    is_brief = len(passage.lines) <= 3 and sum(len(line.text) for line in passage.lines) < 160
    if stands_out and is_brief and last.text[-1] not in ".。," and not _BULLET.match(first.text):
        return Kind.HEADING
    return Kind.LIST_ITEM if _MARKER.match(first.text) else Kind.PARAGRAPH


def _with_note_marks(page: list[_Passage]) -> list[_Passage]:
    """What is raised after a word is a mark only if a footnote of the page has it."""
    notes = [line for passage in page if passage.kind is Kind.FOOTNOTE for line in passage.lines]
    marks = {mark[0] for line in notes if (mark := _NOTE.match(line.text))}
    for passage in page if marks else ():
        for index, line in enumerate(passage.lines):
            spans = [line.spans[0]]
            for before, span in pairwise(line.spans):
                is_mark = span.style is Style.SUPERSCRIPT and span.text in marks
                is_mark = is_mark and bool(_BEFORE_MARK.search(before.text))
                spans.append(Span(span.text, Style.NOTE_MARK) if is_mark else span)
            passage.lines[index] = replace(line, spans=tuple(spans))
    return page


def _rejoined(passages: Sequence[_Passage]) -> list[_Passage]:
    """A sentence goes on in the next column or page, past notes, figures and small print."""
    joined: list[_Passage] = []
    for passage in passages:
        line = passage.lines[0]
        earlier = (other for other in joined[:-40:-1] if not _interrupts(other, line))
        before = next(earlier, None) if passage.kind is Kind.PARAGRAPH else None
        if joined and joined[-1].cells and not passage.cells and _is_in_last_cell(joined[-1], line):
            joined[-1].lines += passage.lines
        elif before and before.kind in (Kind.PARAGRAPH, Kind.LIST_ITEM) and _is_cut(before, line):
            before.lines += passage.lines
        else:
            joined.append(passage)
    return joined


def _interrupts(passage: _Passage, line: Line) -> bool:
    last = passage.lines[-1]
    is_small_print = last.size < 0.93 * line.size and (last.page < line.page or last.y > line.y)
    return (
        passage.kind in ASIDES or is_small_print or bool(passage.cells and line.text[0].islower())
    )


def _is_in_last_cell(row: _Passage, line: Line) -> bool:
    runs = row.lines[0].runs
    is_under = 0 < line.y - row.lines[-1].y < 1.6 * line.size
    return is_under and len(runs) > 1 and abs(line.left - runs[-1].left) < 1


def _is_cut(passage: _Passage, line: Line) -> bool:
    last = passage.lines[-1]
    if last.stops or last.text[-1] in ":;" or last.size > 1.07 * line.size:
        return False
    widest = max(other.right - other.left for other in (*passage.lines[-3:], line))
    is_full = last.right - last.left > max(0.75 * widest, 8 * last.size)
    turns = line.page == last.page + 1 or (line.left > last.right and line.y < last.y)
    return is_full and (turns or (line.text[0].islower() and line.page == last.page))


def _block(passage: _Passage, words: Counter[str], ranks: list[float]) -> Block:
    first = passage.lines[0]
    if passage.cells:
        cells = list(passage.cells)
        if passage.lines[1:]:
            last = max(index for index, cell in enumerate(cells) if cell.spans)
            wrapped = [replace(first, spans=cells[last].spans), *passage.lines[1:]]
            cells[last] = cells[last]._replace(spans=tuple(_unwrapped(wrapped, words)))
        return Block(passage.kind, cells=tuple(cells))
    spans = _unwrapped(passage.lines, words)
    if passage.kind is Kind.LIST_ITEM and (bullet := _BULLET.match(first.text)):
        spans[0] = spans[0]._replace(text=spans[0].text[bullet.end() :])
    level = min(6, 1 + ranks.index(first.size)) if passage.kind is Kind.HEADING else 0
    return Block(passage.kind, tuple(spans), level=level)


def _unwrapped(lines: Sequence[Line], words: Counter[str]) -> list[Span]:
    spans = list(lines[0].spans)
    for before, line in pairwise(lines):
        end, start = before.text[-80:], line.text
        if end[-1] in "-‐" and end[-2:-1].isalpha() and start[0].isalpha():
            head, tail = _WORD.findall(end)[-1], _WORD.findall(start)[0]
            if tail in ("and", "or") and not words[head.lower() + tail]:  # "pre- and post-war"
                spans.append(Span(" "))
            elif not _is_compound(head, tail, words):
                spans[-1] = spans[-1]._replace(text=spans[-1].text[:-1])
        elif not (re.search(r"\w[-‐–—]$", end) or _UNSPACED.match(end[-1])):
            spans.append(Span(" "))
        spans += line.spans
    return spans


def _with_bibliography_aside(found: list[Block]) -> list[Block]:
    """An appendix or plain prose may follow the entries, or a heading of that name."""
    for start, heading in enumerate(found):
        if heading.kind in ASIDES or not _BIBLIOGRAPHY.fullmatch(heading.text):
            continue
        end = start
        for index in range(start + 1, len(found)):
            block = found[index]
            if block.kind is Kind.HEADING or _NEXT_PART.match(block.text) or index > end + 3:
                break
            if _CITES.search(block.text):
                end = index + 1
        found[start:end] = [Block.of(block.text, Kind.FOOTNOTE) for block in found[start:end]]
    return found


def _with_contents_aside(found: list[Block]) -> Iterator[Block]:
    """Rows that end in a page number and repeat the headings are no text of their own."""

    def letters(block: Block) -> str:
        spans = [*block.spans, *(span for cell in block.cells[:-1] for span in cell.spans)]
        return "".join(filter(str.isalpha, as_text(spans).casefold()))

    def has_page(block: Block) -> bool:
        return bool(block.cells and _PAGE_NUMBER.fullmatch(as_text(block.cells[-1].spans)))

    headings = {letters(block) for block in found if block.kind is Kind.HEADING} - {""}
    for is_listing, group in groupby(found, has_page):
        rows = list(group)
        if is_listing and 2 * sum(letters(row) in headings for row in rows) > max(len(rows), 2):
            rows = [Block.of(row.text, Kind.FOOTNOTE) for row in rows]
        yield from rows


def _is_compound(head: str, tail: str, words: Counter[str]) -> bool:
    """The document's own spelling decides, where it has one."""
    is_name = tail.istitle()
    head, tail = head.lower(), tail.lower()
    if words[head + tail] or words[f"{head}-{tail}"]:
        return words[f"{head}-{tail}"] > words[head + tail]
    # Each half was counted once where it stands broken.
    both_are_words = all(len(half) > 3 and words[half] > 1 for half in (head, tail))
    is_prefix = len(head) == 1 or (head in _KEEP_THEIR_HYPHEN and tail not in _ENDINGS)
    return is_name or both_are_words or is_prefix or "-" in head + tail
