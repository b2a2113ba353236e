"""The sentences of the story itself, each in one piece."""

from collections.abc import Sequence

from graphsum.extractive.passages import Passage
from graphsum.settings.search import RULES_VERSION
from graphsum.text.boilerplate import is_caption, is_crawl_notice, is_notice, trimmed
from graphsum.text.sentences import whole_sentences
from graphsum.text.words import count_words

LONGEST_CAPTION = 80  # words; in a longer paragraph, each sentence is judged alone
LONGEST_NOTICE = 250  # words of a page that is only what a crawler left


def body_sentences(documents: Sequence[Sequence[str]]) -> list[Passage]:
    """From the paragraphs of each document. Each is a stretch of its paragraph."""
    return [s for number, paragraphs in enumerate(documents) for s in _body(number, paragraphs)]


def _body(document: int, paragraphs: Sequence[str]) -> list[Passage]:
    texts = [" ".join(text.split()) for text in paragraphs]
    if texts and is_crawl_notice(texts[0]) and sum(map(count_words, texts)) < LONGEST_NOTICE:
        return []
    return [Passage(s, document, line) for line, text in enumerate(texts) for s in body_of(text)]


def body_of(paragraph: str, rules_version: int = RULES_VERSION) -> list[str]:
    text = trimmed(paragraph)
    if count_words(text) <= LONGEST_CAPTION and is_caption(text):
        return []
    sentences = map(trimmed, whole_sentences(text, rules_version))
    return [s for s in sentences if s and not (is_notice(s) or is_caption(s))]
