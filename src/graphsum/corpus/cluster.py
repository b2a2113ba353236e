"""The unit of multi-document summarization."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cluster:
    """Documents about one thing, with any number of reference summaries.

    A document's paragraphs are separated by line breaks. Empty documents are kept, so that
    positions match the user's file.
    """

    id: str
    documents: tuple[str, ...]
    references: tuple[str, ...] = ()
