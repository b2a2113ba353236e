"""A summary, its evidence, and what was read for it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice, pairwise
from typing import Any

from graphsum.corpus import Cluster
from graphsum.extractive import Passage
from graphsum.settings.scoring import LEAST_SUPPORT
from graphsum.text.chinese import gap
from graphsum.text.words import count_words


@dataclass(frozen=True)
class Source:
    """`summary.documents[document].paragraphs[paragraph]`, and its share of the evidence."""

    document: int
    paragraph: int
    weight: float = 1.0


@dataclass(frozen=True)
class Sentence:
    text: str
    sources: tuple[Source, ...]  # the strongest first


@dataclass(frozen=True)
class VerifiedSentence(Sentence):
    support: float  # from 0 to 1
    unsourced: tuple[str, ...]  # its numbers, names and quotations that no document has

    @property
    def doubtful(self) -> bool:
        return self.support < LEAST_SUPPORT


@dataclass(frozen=True)
class Document:
    name: str
    paragraphs: tuple[str, ...]
    words: int
    words_read: int


@dataclass(frozen=True)
class Section:
    """The part of a summary that tells one story."""

    heading: str  # empty when it is the only one
    documents: tuple[int, ...]
    lengths: tuple[int, ...]  # of its paragraphs, in sentences


@dataclass(frozen=True)
class Summary:
    id: str
    sentences: tuple[Sentence, ...]
    documents: tuple[Document, ...]
    problem: str = ""  # why there are no sentences, for a cluster of a corpus
    stories: tuple[tuple[int, ...], ...] = ()  # the documents of each; all in one, unless given
    disagreements: tuple[tuple[Passage, ...], ...] = ()  # source sentences that conflict
    sections: tuple[Section, ...] = ()  # without any, the sentences are one paragraph
    notice: str = ""  # what a reader should know of it

    def __post_init__(self) -> None:
        if not self.stories:
            object.__setattr__(self, "stories", (tuple(range(len(self.documents))),))

    @property
    def text(self) -> str:
        """On one line, without headings."""
        return run_on([sentence.text for sentence in self.sentences])

    @property
    def strays(self) -> tuple[int, ...]:
        """The documents that belong to no story that the sections tell."""
        told = {document for section in self.sections for document in section.documents}
        return tuple(d for story in self.stories for d in story if self.sections and d not in told)

    def layout(self) -> Iterator[tuple[Section, list[tuple[Sentence, ...]]]]:
        """Each section, with the sentences of each of its paragraphs."""
        whole = Section("", tuple(range(len(self.documents))), (len(self.sentences),))
        sentences = iter(self.sentences)
        for section in self.sections or [whole]:
            yield section, [tuple(islice(sentences, length)) for length in section.lengths]

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        from graphsum.summarizer.display.page import as_html

        return as_html(self)

    def as_dict(self) -> dict[str, Any]:
        """What `summarize --json` prints."""
        return {
            "id": self.id,
            "summary": self.text,
            "sentences": list(map(asdict, self.sentences)),
            "read": [
                {"name": d.name, "words": d.words, "words_read": d.words_read}
                for d in self.documents
            ],
            "sections": [
                {"heading": s.heading, "documents": [*s.documents], "lengths": [*s.lengths]}
                for s in self.sections
            ],
            "stories": list(map(list, self.stories)),
            "disagreements": [list(map(asdict, group)) for group in self.disagreements],
        } | {key: text for key in ("problem", "notice") if (text := getattr(self, key))}


def run_on(texts: Sequence[str]) -> str:
    return "".join([*texts[:1], *(gap(before, text) + text for before, text in pairwise(texts))])


def documents_of(
    cluster: Cluster, paragraphs: Sequence[Sequence[str]], words_read: Sequence[int] | None = None
) -> tuple[Document, ...]:
    """Without `words_read`, all were."""
    names = cluster.names or [f"document {number + 1}" for number in range(len(paragraphs))]
    words = [sum(map(count_words, document)) for document in paragraphs]
    read = words if words_read is None else map(min, words, words_read)
    return tuple(map(Document, names, map(tuple, paragraphs), words, read))
