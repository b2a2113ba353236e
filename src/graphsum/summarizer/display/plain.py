"""A summary as plain text."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from graphsum.runtime.escaping import one_line
from graphsum.summarizer.summary import Sentence, Summary, VerifiedSentence, Wording, run_on

LONGEST_UNDERLINE = 79


def as_text(summary: Summary) -> str:
    """Paragraphs, under the heading of their story."""
    blocks = []
    for section, paragraphs in summary.layout():
        if heading := one_line(section.heading):
            blocks.append(f"{heading}\n{'-' * min(cell_len(heading), LONGEST_UNDERLINE)}")
        blocks += map(_paragraph, paragraphs)
    return "\n\n".join(blocks)


def as_line(summary: Summary) -> str:
    return _paragraph(summary.sentences)


def as_evidence(summary: Summary) -> str:
    """A sentence a line, with the paragraphs that it came from."""
    return "".join(f"{one_line(line)}\n" for line in _sentence_lines(summary))


def notes_on(summary: Summary) -> str:
    """The strays and the disagreements. Empty when there are none."""
    blocks = []
    if summary.strays:
        names = (one_line(summary.documents[stray].name) for stray in summary.strays)
        blocks.append(f"{Wording.STRAYS}: {', '.join(names)}")
    if summary.disagreements:
        groups = (
            "\n".join("  " + one_line(f"{summary.place(side)}: {side.text}") for side in group)
            for group in summary.disagreements
        )
        blocks.append(f"{Wording.DISAGREEMENTS}:\n" + "\n\n".join(groups))
    return "\n\n".join(blocks)


def _paragraph(sentences: Sequence[Sentence]) -> str:
    return one_line(run_on(list(map(_marked, sentences))))


def _marked(sentence: Sentence) -> str:
    return f"{sentence.text} {sentence.mark}" if sentence.mark else sentence.text


def _sentence_lines(summary: Summary) -> Iterator[str]:
    for sentence in summary.sentences:
        notes = [summary.place(s) + summary.documents[s.document].details for s in sentence.sources]
        support = ""
        if isinstance(sentence, VerifiedSentence):
            support = f"{sentence.support:.2f} "
            notes += [f"no source has “{text}”" for text in sentence.unsourced]
        yield f"{support}{_marked(sentence)} [{'; '.join(notes)}]"
