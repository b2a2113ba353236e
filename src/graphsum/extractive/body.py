"""The sentences of documents, each in one piece and without its dateline. None is left out."""

from collections.abc import Sequence

from graphsum.extractive.passages import Passage
from graphsum.text.boilerplate import without_dateline, without_labels
from graphsum.text.sentences import whole_sentences


def body_sentences(documents: Sequence[Sequence[str]]) -> list[Passage]:
    """From the paragraphs of each document. Each is a stretch of its paragraph."""
    return [s for number, paragraphs in enumerate(documents) for s in _body(number, paragraphs)]


def _body(document: int, paragraphs: Sequence[str]) -> list[Passage]:
    texts = [" ".join(text.split()) for text in paragraphs]
    trimmed = list(map(without_dateline, texts))
    if (
        sum(map(str.__ne__, texts, trimmed)) == 1
    ):  # several are labels, which say what each is about
        texts = trimmed
    return [Passage(s, document, line) for line, text in enumerate(texts) for s in body_of(text)]


def body_of(paragraph: str) -> list[str]:
    # A dateline goes first, since the stop of `Ore.` would split it.
    sentences = (s for piece in without_labels(paragraph) for s in whole_sentences(piece))
    return [piece for sentence in sentences for piece in without_labels(sentence)]
