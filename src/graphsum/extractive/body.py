"""The sentences of the story itself, each in one piece."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from graphsum.extractive.passages import Passage
from graphsum.text.chinese import gap
from graphsum.text.furniture import is_caption, is_crawl_notice, is_notice, trimmed
from graphsum.text.sentences import ends_sentence, sentence_spans, split_sentences
from graphsum.text.specifics import leaves_quote_open
from graphsum.text.words import count_words

LONGEST_CAPTION = 80  # words; in a longer paragraph, each sentence is judged alone
LONGEST_NOTICE = 250  # words of a page that is only what a crawler left
LONGEST_QUOTATION = 70  # words that are joined in search of its end

_SHORTENED = re.compile(
    r"\b(?:m[rs]s?|mx|dr|prof|sens?|reps?|gov|gen|lt|col|sgt|cpl|pfc|pvt|spc|capt|cmdr|maj|adm|det"
    r"|rev|supt|atty|ft|mt|st|vs?|(?<![\w'’.-])[a-z])\.$",
    re.IGNORECASE,
)
_LONE_QUOTE = re.compile(r'(?<!\S)"(?!\S)')
_TIME_ZONE = re.compile(r"(?:[ECMP][SD]?T|GMT|BST|CET|UTC)\b")
_DOTTED = re.compile(
    r"\b(?:[a-z]\.[a-z]|jan|feb|aug|sept?|oct|nov|dec|no|inc|corp|co|jr)\.$", re.IGNORECASE
)


def body_sentences(documents: Sequence[Sequence[str]]) -> list[Passage]:
    """From the paragraphs of each document. Each is a stretch of its paragraph."""
    return [s for number, paragraphs in enumerate(documents) for s in _body(number, paragraphs)]


def _body(document: int, paragraphs: Sequence[str]) -> list[Passage]:
    texts = [" ".join(text.split()) for text in paragraphs]
    if texts and is_crawl_notice(texts[0]) and sum(map(count_words, texts)) < LONGEST_NOTICE:
        return []
    return [Passage(s, document, line) for line, text in enumerate(texts) for s in body_of(text)]


def body_of(paragraph: str) -> list[str]:
    text = trimmed(paragraph)
    if count_words(text) <= LONGEST_CAPTION and is_caption(text):
        return []
    sentences = map(trimmed, whole_sentences(_pieces(text)))
    return [s for s in sentences if s and not (is_notice(s) or is_caption(s))]


def _pieces(text: str) -> Iterator[str]:
    """The segmenter splits no quotation, and in tokenised text it pairs the marks wrongly."""
    if not _LONE_QUOTE.search(text):
        yield from split_sentences(text)
        return
    start, quoting = 0, False
    for end in accumulate(map(len, sentence_spans(text.replace('"', " ")))):
        for mark in re.finditer('"', text[start:end]):
            quoting = text[start + mark.end() :][:1].isalpha() or not quoting
        piece = text[start:end].rstrip()
        if quoting and piece.endswith('"') and end < len(text):  # it opens the next sentence
            piece, quoting = piece[:-1], False
        yield from filter(None, [piece.strip()])
        start += len(piece)


def whole_sentences(pieces: Iterable[str]) -> Iterator[str]:
    """Join what was split after a shortened word, or inside a quotation."""
    held = ""
    for piece in pieces:
        if held and not _runs_on(held, piece):
            yield held
            held = ""
        held += gap(held, piece) + piece if held else piece
    yield from filter(None, [held])


def _runs_on(before: str, after: str) -> bool:
    end = before[-12:]
    if _SHORTENED.search(end) or (end.lower().endswith(".m.") and _TIME_ZONE.match(after)):
        return True
    if _DOTTED.search(end) and (not after[0].isupper() or end.islower()):
        return True
    is_short = count_words(before + after) < LONGEST_QUOTATION
    return leaves_quote_open(before) and is_short and ends_sentence(before)
