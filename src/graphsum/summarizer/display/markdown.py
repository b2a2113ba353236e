"""A summary as a Markdown document, with numbered citations."""

from collections.abc import Iterable, Iterator

from graphsum.runtime.escaping import for_markdown_prose as escaped
from graphsum.summarizer.display import citations
from graphsum.summarizer.summary import Sentence, Summary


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
        marks = list(map(citations.number, citations.cited_by(sentence)))
    doubt = citations.DOUBT if citations.is_doubtful(sentence) else ""
    return " ".join(filter(None, [escaped(sentence.text), "".join(marks), doubt]))


def _notes(summary: Summary) -> Iterator[str]:
    if not summary.sentences:
        yield escaped(citations.why_empty(summary))
        return
    if citations.is_verified(summary):
        yield citations.DOUBT_EXPLAINED
    if summary.disagreements:
        yield f"## {citations.DISAGREEMENTS}"
    for group in summary.disagreements:
        yield "\n>\n".join(
            f"> {citations.number(side.document)} "
            + escaped(f"{citations.place(summary, side)}: {side.text}")
            for side in group
        )
    yield "## Sources"
    yield _list(summary, citations.listed(summary))
    yield citations.unlisted_note(summary)
    if summary.strays:
        yield f"## {citations.STRAYS}"
        yield _list(summary, summary.strays)


def _list(summary: Summary, documents: Iterable[int]) -> str:
    # Markdown would renumber an ordered list that has gaps.
    return "\n".join(f"- {escaped(citations.label(summary, document))}" for document in documents)
