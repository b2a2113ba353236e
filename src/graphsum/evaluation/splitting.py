"""Summaries to the sentences that ROUGE-Lsum matches."""

import re
from collections.abc import Iterable

from graphsum.evaluation.tokens import Tokens
from graphsum.text.sentences import basic_sentences, split_sentences

_MARK = re.compile(r"\s*(?:(?:<[qn]>|</?t>|</s>\s*<s>|\[X_SEP\])\s*)+", re.IGNORECASE)
_WRAPPER = re.compile(r"^\s*<s>|</s>\s*$", re.IGNORECASE)  # may hold many sentences


def any_marked(texts: Iterable[str]) -> bool:
    return any(map(_MARK.search, filter(_may_have_marks, texts)))


def unmarked(text: str) -> str:
    return _with_marks_as(" ", text)


def summary_sentences(text: str, marked: bool, tokens: Tokens) -> list[str]:
    """Marks and line breaks are the writer's own splitting; only without them is it guessed."""
    sentences = _with_marks_as("\n", text).split("\n")
    split = split_sentences if tokens is Tokens.LETTERS else basic_sentences
    return split(sentences[0]) if not marked and len(sentences) == 1 else sentences


def _with_marks_as(separator: str, text: str) -> str:
    if _may_have_marks(text):
        text = _MARK.sub(separator, _WRAPPER.sub("", text))
    return text.strip()


def _may_have_marks(text: str) -> bool:
    """Far quicker than the patterns, which are tried at every character."""
    return "<" in text or "[" in text
