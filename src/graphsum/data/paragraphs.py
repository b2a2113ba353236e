"""A document to the paragraphs that a model reads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from graphsum.settings.data import ParagraphSettings
from graphsum.text import Tokenizer
from graphsum.text.paragraphs import split_paragraphs
from graphsum.text.sentences import sentence_spans
from graphsum.text.spacing import spaced_words
from graphsum.text.words import count_words


class Paragraph(NamedTuple):
    text: str
    ids: list[int]
    line: int = 0  # of its document


def document_lines(document: str, settings: ParagraphSettings) -> list[str]:
    """The paragraphs as the user wrote them, however long."""
    lines = split_paragraphs(document)
    if settings.paragraph_rule == "release":
        return [part.strip() for line in lines for part in line.split(" " * 5) if part.strip()]
    return lines


def split_lines(
    lines: Sequence[str], tokenizer: Tokenizer, settings: ParagraphSettings
) -> Iterator[Paragraph]:
    """The paragraphs in order, each with at least one id. Only those taken are tokenised."""
    for number, line in enumerate(lines):
        shortest = settings.min_src_ntokens
        if shortest and count_words(" ".join(spaced_words(line))) <= shortest:
            continue
        if settings.paragraph_rule == "release" and len(lines) > 1:
            paragraphs: Iterable[Paragraph] = [_cut(line, tokenizer, settings.max_src_ntokens)]
        else:
            units = sentence_spans(line) if settings.paragraph_rule == "one_sentence" else [line]
            limit = settings.max_para_len
            paragraphs = (part for unit in units for part in _fitted(unit, tokenizer, limit))
        yield from (part._replace(line=number) for part in paragraphs if part.ids)


def _cut(text: str, tokenizer: Tokenizer, max_words: int) -> Paragraph:
    """The release's rule: the ids stop after `max_words`, but graphs see the whole text."""
    words = spaced_words(text)
    kept = " ".join(words[:max_words]) if len(words) > max_words else text
    return Paragraph(text, tokenizer.encode(kept))


def _words(text: str) -> list[str]:
    """In Chinese, clauses."""
    return re.findall(r"\S+?(?:[，；：、]\s*|\s+|$)", text)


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
