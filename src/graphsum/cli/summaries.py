"""A summary on standard output."""

from collections.abc import Iterator
from dataclasses import replace

from graphsum.display.escaping import json_line, one_line
from graphsum.summarizer.summary import Sentence, Summary, VerifiedSentence

DOUBT = "[?]"


def print_summary(summary: Summary, as_json: bool, with_evidence: bool) -> None:
    if as_json:
        print(json_line(summary.as_dict()))
    elif with_evidence:
        print(*map(one_line, _sentence_lines(summary)), "", sep="\n")
    else:
        print(one_line(replace(summary, sentences=tuple(map(_marked, summary.sentences))).text))


def _marked(sentence: Sentence) -> Sentence:
    is_doubtful = isinstance(sentence, VerifiedSentence) and sentence.doubtful
    return replace(sentence, text=f"{sentence.text} {DOUBT}") if is_doubtful else sentence


def _sentence_lines(summary: Summary) -> Iterator[str]:
    for sentence in summary.sentences:
        notes = [
            f"{summary.documents[s.document].name} ¶{s.paragraph + 1}" for s in sentence.sources
        ]
        support = ""
        if isinstance(sentence, VerifiedSentence):
            support = f"{sentence.support:.2f} "
            notes += [f"no source has “{text}”" for text in sentence.unsourced]
        yield f"{support}{_marked(sentence).text} [{'; '.join(notes)}]"
