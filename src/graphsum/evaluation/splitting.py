"""Summaries to the sentences that ROUGE-Lsum matches."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from graphsum.text.sentences import split_sentences

SentenceBreaks = Literal["splitter", "marks"]

# <unk> is not among these: it stands for a word, and dropping it would raise precision.
_CONTROL_TOKEN = re.compile(
    r"<(?:pad|bos|eos|sos|cls|sep|mask|extra_id_\d+|(?:start|end)_of_turn)>"
    r"|<\|\w+\|>|(?-i:\[(?:PAD|BOS|EOS|CLS|SEP|MASK)\])",
    re.IGNORECASE,
)
_MARK = re.compile(r"\s*(?:(?:<[qn]>|</?[st]>|\[X_SEP\])\s*)+", re.IGNORECASE)
_WRAPPER = re.compile(r"^(?:\s*</?s>)+|(?:</?s>\s*)+$", re.IGNORECASE)  # may hold many sentences


class BySplitter:
    """Each break in a candidate can raise its score, so no system chooses its own breaks."""

    signature = "text"

    def candidate(self, text: str) -> list[str]:
        return split_sentences(" ".join(unmarked(text).split()))

    def reference(self, text: str) -> list[str]:
        """Its marks and line breaks end sentences too, since they are the same for all systems."""
        lines = _with_marks_as("\n", text).splitlines()
        return [sentence for line in lines for sentence in self.candidate(line)]


@dataclass(frozen=True)
class ByMarks:
    """The release's rule: where summaries are marked, one without a mark is a single sentence."""

    marked_candidates: bool
    marked_references: bool

    @property
    def signature(self) -> str:
        sides = self.marked_candidates, self.marked_references
        return ",".join("q" if marked else "auto" for marked in sides)

    def candidate(self, text: str) -> list[str]:
        return summary_sentences(text, self.marked_candidates)

    def reference(self, text: str) -> list[str]:
        return summary_sentences(text, self.marked_references)


Splitting = BySplitter | ByMarks


def splitting_for(
    breaks: SentenceBreaks, candidates: Iterable[str], references: Iterable[Sequence[str]]
) -> Splitting:
    if breaks == "splitter":
        return BySplitter()
    return ByMarks(any_marked(candidates), any_marked(chain(*references)))


def any_marked(texts: Iterable[str]) -> bool:
    return any(map(_is_marked, texts))


def mostly_marked(texts: Sequence[str]) -> bool:
    return 2 * sum(map(_is_marked, texts)) > len(texts)


def unmarked(text: str) -> str:
    return _with_marks_as(" ", text)


def summary_sentences(text: str, marked: bool) -> list[str]:
    """Marks and line breaks are the writer's own splitting; only without them is it guessed."""
    lines = _with_marks_as("\n", text).split("\n")
    return split_sentences(lines[0]) if not marked and len(lines) == 1 else lines


def _is_marked(text: str) -> bool:
    return _may_have_tags(text) and bool(_MARK.search(_unwrapped(text)))


def _with_marks_as(separator: str, text: str) -> str:
    if _may_have_tags(text):
        text = _MARK.sub(separator, _unwrapped(text))
    return text.strip()


def _unwrapped(text: str) -> str:
    """Without what a decoder leaves around and between the words."""
    return _WRAPPER.sub("", _CONTROL_TOKEN.sub(" ", text).strip())


def _may_have_tags(text: str) -> bool:
    """Far quicker than the patterns, which are tried at every character."""
    return "<" in text or "[" in text
