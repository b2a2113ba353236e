"""Printed pages to running text. Where a line could be either, it is kept as text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

MARGIN_LINES = 2  # at the top and at the bottom of a page
CAPTION_LINES = 6
ENTRY_LINES = 5  # of a bibliography, from one year or number to the next

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_STOP = re.compile(r"""[.!?。！？]["'”’)\]]*$""")
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(page |p\. ?|第 ?)?\d{1,3}( ?(of|/) ?\d+| ?页)?[-–— ]*", re.IGNORECASE
)
_NUMBER_IN_HEAD = re.compile(r"^\d{1,4}\b|\b\d{1,4}$|(?<=page )\d{1,4}\b", re.IGNORECASE)
_CAPTION = re.compile(
    r"(?:(?i:figure|fig\.|table)|[图表]) ?(?:[A-Z]?\d+(?:[.-]\d+)?|[IVX]+)"
    r"(?:(?P<sure> ?[:：|])|(?:\.| [–—-]) (?![a-z]))"
)
_BIBLIOGRAPHY = re.compile(
    r"([\dIVX]+\.? )?(references|bibliography|(works|literature) cited|参考文献):?", re.IGNORECASE
)
_CITES = re.compile(r"^\[\d+\]|\b(1[89]|20)\d\d[a-z]?[).,;:]|https?://|\bdoi\b")
_NEXT_PART = re.compile(
    r"(?i:appendi|chapter \w+|acknowledg|supplementary|附录)|(\d+|[A-Z]) [A-Z][^.,]*$"
)
_WORD = re.compile(r"\w+(?:[-‐]\w+)*")
_HYPHENS = ("-", "‐", "\xad")
_KEEP_THEIR_HYPHEN = {"self", "well", "half", "cross", "long", "short", "high", "low", "non"}
_ENDINGS = {"er", "ers", "ered", "est", "ly", "ing", "ings", "en", "ened", "age", "ish", "way"}


def body_text(pages: Sequence[str]) -> str:
    """Without running heads, page numbers, captions, the bibliography and line-end hyphens."""
    lines = [[" ".join(x.split()) for x in p.translate(_LIGATURES).splitlines()] for p in pages]
    body = [line for page in _without_margins(lines) for line in _without_captions(page)]
    body = list(_without_bibliography(body))
    if not any(body):  # such as a page of figures
        body = [line for page in lines for line in page]
    return "\n".join(_with_whole_words(body)).replace("\xad", "")


def _without_margins(pages: Sequence[list[str]]) -> list[list[str]]:
    upside_down = [page[::-1] for page in _without_heads(pages)]
    return [page[::-1] for page in _without_heads(upside_down)]


def _without_heads(pages: Sequence[list[str]]) -> Iterator[list[str]]:
    tops = [[i for i, line in enumerate(page) if line][:MARGIN_LINES] for page in pages]
    seen: Counter[str] = Counter()
    for number, (page, top) in enumerate(zip(pages, tops, strict=True)):
        seen.update({form for index in top for form in _forms(page[index], number)})
    often = max(2, len(pages) / 3)  # left and right pages may each have their own head
    for number, (page, top) in enumerate(zip(pages, tops, strict=True)):
        start = 0
        for index in top:
            runs = any(seen[form] >= often for form in _forms(page[index], number))
            if not (runs or _PAGE_NUMBER.fullmatch(page[index])):
                break
            start = index + 1
        yield page[start:]


def _forms(line: str, page: int) -> set[str]:
    """A running head stays the same, but for a number that counts with the pages."""
    numbers = _NUMBER_IN_HEAD.finditer(line)
    return {line, *(f"{line[: n.start()]}#{int(n[0]) - page}{line[n.end() :]}" for n in numbers)}


def _without_captions(page: Sequence[str]) -> Iterator[str]:
    full = 0.75 * max(map(len, page), default=0)
    left = 0  # lines that the caption may still take
    for before, line in zip(["", *page], page, strict=False):
        in_sentence = bool(before) and not _STOP.search(before)
        caption = _CAPTION.match(line)
        # "… as shown in / Figure 2. The …" is a sentence that was wrapped before the name.
        if caption and (caption["sure"] or not (in_sentence and len(before) > full / 2)):
            left = CAPTION_LINES - 1
        elif left and in_sentence and line[:1].islower():
            left -= 1
        else:
            left = 0
            yield line


def _without_bibliography(lines: Sequence[str]) -> Iterator[str]:
    index = 0
    while index < len(lines):
        end = _end_of_entries(lines, index + 1) if _BIBLIOGRAPHY.fullmatch(lines[index]) else None
        yield "" if end else lines[index]
        index = end or index + 1


def _end_of_entries(lines: Sequence[str], start: int) -> int | None:
    """An appendix or another chapter may follow them. A table of contents has none."""
    end, uncited = None, 0
    for index in range(start, len(lines)):
        line = lines[index]
        if _NEXT_PART.match(line) or _BIBLIOGRAPHY.fullmatch(line):
            return end and index
        uncited = 0 if _CITES.search(line) else uncited + bool(line)
        if uncited > ENTRY_LINES:
            return end
        if line and not uncited:
            end = index + 1
    return end and len(lines)


def _with_whole_words(lines: Sequence[str]) -> list[str]:
    """The rest of a word that was broken at the end of a line moves up to that line."""
    words = Counter(_WORD.findall("\n".join(lines).lower().replace("‐", "-")))
    whole: list[str] = []
    for line in lines:
        before = whole[-1] if whole else ""
        if not (before.endswith(_HYPHENS) and before[-2:-1].isalpha() and line[:1].isalpha()):
            whole.append(line)
            continue
        tail, _, rest = line.partition(" ")
        if tail in ("and", "or"):  # as in "pre- and post-war"
            whole[-1] += f" {tail}"
        else:
            head = _WORD.findall(before[-80:])[-1]
            keeps = _is_compound(head, _WORD.findall(tail)[0], words)
            whole[-1] = (before if keeps else before[:-1]) + tail
        whole += [rest] if rest else []
    return whole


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
