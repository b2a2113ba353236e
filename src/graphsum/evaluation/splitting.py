"""Summaries to the sentences that ROUGE-Lsum matches."""

import re
from collections.abc import Iterable

from graphsum.text import split_sentences

_MARK = re.compile(r"\s*<q>\s*", re.IGNORECASE)


def any_marked(texts: Iterable[str]) -> bool:
    return any(map(_MARK.search, texts))


def unmarked(text: str) -> str:
    return _MARK.sub(" ", text).strip()


def summary_sentences(text: str, marked: bool) -> list[str]:
    """Marks and line breaks are the writer's own splitting; only without them is it guessed."""
    sentences = _MARK.sub("\n", text).strip().split("\n")
    return split_sentences(sentences[0]) if not marked and len(sentences) == 1 else sentences
