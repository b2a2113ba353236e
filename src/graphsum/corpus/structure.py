"""The structure of any cluster's documents, whether they came from files, rows or strings."""

import datetime
from collections.abc import Sequence

from graphsum.corpus.cluster import Cluster
from graphsum.corpus.document import Document, Kind
from graphsum.corpus.forms import PlainText, by_form
from graphsum.text.paragraphs import split_paragraphs


def structure_of(
    cluster: Cluster, paragraphs: Sequence[Sequence[str]] | None = None
) -> list[Document]:
    """Each document's title, date and author, with `blocks[p]` for its paragraph `p`.

    Give `paragraphs` where they are not those of `split_paragraphs`, or are at hand. Every date
    has a time zone, UTC unless one was stated, so that any two can be compared.
    """
    if paragraphs is None:
        paragraphs = list(map(split_paragraphs, cluster.documents))
    return list(map(_structure, _parsed(cluster), paragraphs))


def _parsed(cluster: Cluster) -> list[Document]:
    """A program may have changed the texts since they were read, and the texts decide."""
    parsed = [*cluster.parsed, *[None] * len(cluster.documents)]
    return [
        document if document and document.text == text else PlainText.of(text)
        for document, text in zip(parsed, cluster.documents, strict=False)
    ]


def _structure(stated: Document, paragraphs: Sequence[str]) -> Document:
    found, body = by_form(paragraphs), stated.body
    blocks = found.blocks
    if len(body) == len(paragraphs):  # a format has no mark for a speaker or a typed bullet
        pairs = zip(body, blocks, strict=True)
        blocks = tuple(seen if block.kind is Kind.PARAGRAPH else block for block, seen in pairs)
    date = stated.date or found.date
    return Document(
        blocks,
        title=stated.title or found.title,
        date=date and date.replace(tzinfo=date.tzinfo or datetime.timezone.utc),
        author=stated.author or found.author,
        unread=stated.unread,
        dateline=stated.dateline,
    )
