"""A summary as a Markdown document, with numbered citations."""

from collections.abc import Iterable, Iterator

from graphsum.runtime.escaping import for_markdown_prose as escaped
from graphsum.summarizer.summary import Sentence, Summary, Wording


def as_markdown(summary: Summary, title: str = "", cite_paragraphs: bool = False) -> str:
    blocks = [f"# {escaped(title)}"] if title else []
    blocks += [f"*Note: {summary.notice}.*"] if summary.notice else []
    for section, paragraphs in summary.layout():
        if section.heading:
            blocks.append(f"## {escaped(section.heading)}")
        blocks += [" ".join(_cited(s, cite_paragraphs) for s in group) for group in paragraphs]
    return "\n\n".join(filter(None, [*blocks, *_notes(summary)]))


def _cited(sentence: Sentence, cite_paragraphs: bool) -> str:
    if cite_paragraphs:
        marks = [f"[{source.document + 1} ¶{source.paragraph + 1}]" for source in sentence.sources]
    else:
        marks = [f"[{document + 1}]" for document in sentence.cited]
    return " ".join(filter(None, [escaped(sentence.text), "".join(marks), sentence.mark]))


def _notes(summary: Summary) -> Iterator[str]:
    if not summary.sentences:
        yield escaped(summary.why_empty)
        return
    if summary.is_verified:
        yield Wording.VERIFIED
    if summary.disagreements:
        yield f"## {Wording.DISAGREEMENTS}"
    for group in summary.disagreements:
        yield "\n>\n".join(
            f"> [{side.document + 1}] " + escaped(f"{summary.place(side)}: {side.text}")
            for side in group
        )
    yield "## Sources"
    yield _list(summary, summary.listed)
    yield summary.unlisted_note
    if summary.strays:
        yield f"## {Wording.STRAYS}"
        yield _list(summary, summary.strays)


def _list(summary: Summary, documents: Iterable[int]) -> str:
    # Markdown would renumber an ordered list that has gaps.
    return "\n".join(f"- {escaped(summary.label(document))}" for document in documents)
