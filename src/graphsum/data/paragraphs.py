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

_WORD_OR_CLAUSE = re.compile(r"\S[^\s，；：、]*[，；：、]?\s*")  # Chinese has no spaces

_Stretch = tuple[str, list[int]]  # a stretch of text, and its ids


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
            parts: Iterable[_Stretch] = [_cut(line, tokenizer, settings.max_src_ntokens)]
        else:
            units = sentence_spans(line) if settings.paragraph_rule == "one_sentence" else [line]
            limit = settings.max_para_len
            parts = (part for unit in units for part in _fitted(unit, tokenizer, limit))
        yield from (Paragraph(text, ids, number) for text, ids in parts if ids)


def _cut(text: str, tokenizer: Tokenizer, max_words: int) -> _Stretch:
    """The release's rule: the ids stop after `max_words`, but graphs see the whole text."""
    words = spaced_words(text)
    kept = " ".join(words[:max_words]) if len(words) > max_words else text
    return text, tokenizer.encode(kept)


def _fitted(text: str, tokenizer: Tokenizer, limit: int) -> Iterator[_Stretch]:
    """All of `text`, in paragraphs of at most `limit` ids.

    It is split no finer than needed: at sentences, then at words, then at ids.
    """
    if (ids := _ids_within(text, tokenizer, limit)) is not None:
        yield text.strip(), ids
        return
    for part, ids in _packed(_sentences(text, tokenizer, limit), limit):
        yield part.strip(), ids


def _ids_within(text: str, tokenizer: Tokenizer, limit: int) -> list[int] | None:
    # More words than ids allowed cannot fit, and need not be tokenised to find that out.
    if len(text.split(maxsplit=limit)) > limit:
        return None
    ids = tokenizer.encode(text)
    return ids if len(ids) <= limit else None


def _sentences(text: str, tokenizer: Tokenizer, limit: int) -> Iterator[_Stretch]:
    for sentence in sentence_spans(text):
        if (ids := _ids_within(sentence, tokenizer, limit)) is not None:
            yield sentence, ids
        else:
            yield from _packed(_words(sentence, tokenizer, limit), limit)


def _words(text: str, tokenizer: Tokenizer, limit: int) -> Iterator[_Stretch]:
    for word in _WORD_OR_CLAUSE.findall(text):
        ids = tokenizer.encode(word)
        if len(ids) <= limit:
            yield word, ids
            continue
        for start in range(0, len(ids), limit):
            first, last = (len(word) * i // len(ids) for i in (start, start + limit))
            yield word[first:last], ids[start : start + limit]


def _packed(parts: Iterable[_Stretch], limit: int) -> Iterator[_Stretch]:
    text = ""
    ids: list[int] = []
    for part_text, part_ids in parts:
        if len(ids) + len(part_ids) > limit:
            yield text, ids
            text, ids = "", []
        text += part_text
        ids += part_ids
    yield text, ids
