"""A document to the paragraphs that a model reads."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graphsum.settings.data import ParagraphSettings
from graphsum.text import Tokenizer
from graphsum.text.sentences import sentence_spans
from graphsum.text.spacing import spaced_words


class Paragraph(NamedTuple):
    text: str
    ids: list[int]


def split_document(
    document: str, tokenizer: Tokenizer, settings: ParagraphSettings
) -> Iterator[Paragraph]:
    """The paragraphs in order, each with at least one id. Only those taken are tokenised."""
    as_released = settings.paragraph_rule == "release"
    if as_released:
        document = document.replace(" " * 5, "\n")
    lines = list(filter(None, map(str.strip, document.splitlines())))
    for line in lines:
        if settings.min_src_ntokens and len(spaced_words(line)) <= settings.min_src_ntokens:
            continue
        if as_released and len(lines) > 1:
            paragraphs: Iterable[Paragraph] = [_cut(line, tokenizer, settings.max_src_ntokens)]
        else:
            paragraphs = _fitted(line, tokenizer, settings.max_para_len)
        yield from (paragraph for paragraph in paragraphs if paragraph.ids)


def _cut(text: str, tokenizer: Tokenizer, max_words: int) -> Paragraph:
    """The release's rule: the ids stop after `max_words`, but graphs see the whole text."""
    words = spaced_words(text)
    kept = " ".join(words[:max_words]) if len(words) > max_words else text
    return Paragraph(text, tokenizer.encode(kept))


def _words(text: str) -> list[str]:
    return re.findall(r"\S+\s*", text)


_SPLITTERS = (sentence_spans, _words)


def _fitted(text: str, tokenizer: Tokenizer, limit: int) -> Iterator[Paragraph]:
    """All of `text`, in paragraphs of at most `limit` ids."""
    for part in _parts(text, tokenizer, limit, depth=0):
        yield Paragraph(part.text.strip(), part.ids)


def _parts(text: str, tokenizer: Tokenizer, limit: int, depth: int) -> Iterator[Paragraph]:
    """Split no finer than needed: at sentences, then at words, then at ids."""
    # More words than ids allowed cannot fit, and need not be tokenised to find that out.
    ids = tokenizer.encode(text) if len(text.split(maxsplit=limit)) <= limit else None
    if ids is not None and len(ids) <= limit:
        yield Paragraph(text, ids)
    elif ids is not None and depth == len(_SPLITTERS):
        for start in range(0, len(ids), limit):
            first, last = (len(text) * i // len(ids) for i in (start, start + limit))
            yield Paragraph(text[first:last], ids[start : start + limit])
    else:
        units = _SPLITTERS[depth](text)
        parts = (part for unit in units for part in _parts(unit, tokenizer, limit, depth + 1))
        yield from _packed(parts, limit)


def _packed(parts: Iterable[Paragraph], limit: int) -> Iterator[Paragraph]:
    text = ""
    ids: list[int] = []
    for part in parts:
        if len(ids) + len(part.ids) > limit:
            yield Paragraph(text, ids)
            text, ids = "", []
        text += part.text
        ids += part.ids
    yield Paragraph(text, ids)
