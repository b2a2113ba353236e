"""An outline's stories, sections and disagreements, put into a summary."""

from collections.abc import Sequence
from dataclasses import replace

from graphsum.extractive import Passage
from graphsum.extractive.outline import Outline, Part
from graphsum.summarizer.summary import Section, Sentence, Source, Summary

UNANSWERED = "nothing in the documents answers the query, so this is a general summary"
MIXED = "the documents tell several stories, which this model mixes; graphrank keeps them apart"

Paragraphs = Sequence[Sequence[Sentence]]


def quoted(passage: Passage) -> Sentence:
    return Sentence(passage.text, (Source(passage.document, passage.paragraph),))


def with_findings(summary: Summary, outline: Outline, query: str) -> Summary:
    return replace(
        summary,
        stories=tuple(story.documents for story in outline.stories),
        disagreements=outline.disagreements(),
        notice=UNANSWERED if query.strip() and not outline.answers(query) else "",
    )


def with_warnings(summary: Summary, query: str) -> Summary:
    """For a model that reads all the documents as one story."""
    outline = Outline([document.paragraphs for document in summary.documents])
    summary = with_findings(summary, outline, query)
    return replace(summary, notice=summary.notice or MIXED * (len(outline.main_stories()) > 1))


def with_sections(
    summary: Summary, parts: Sequence[Part], written: Sequence[Paragraphs]
) -> Summary:
    sections = (
        Section(part.heading, part.story.documents, tuple(map(len, paragraphs)))
        for part, paragraphs in zip(parts, written, strict=True)
    )
    sentences = (s for paragraphs in written for paragraph in paragraphs for s in paragraph)
    return replace(summary, sentences=tuple(sentences), sections=tuple(sections))
