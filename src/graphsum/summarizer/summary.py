"""A summary, its evidence, and what was read for it."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from itertools import chain, islice, pairwise, repeat
from typing import Any

from graphsum.corpus import Cluster
from graphsum.extractive import Passage
from graphsum.extractive.dating import Dating
from graphsum.extractive.documents import records_of
from graphsum.extractive.points import Point
from graphsum.runtime.pages import colour, render
from graphsum.settings.scoring import LEAST_SUPPORT
from graphsum.text.chinese import gap
from graphsum.text.words import count_words

NO_TEXT = "the documents hold no text"
MOST_LISTED = 20  # of more documents than this, only the cited ones are listed


class Wording:
    """What every form of a summary says in the same words."""

    DOUBT = "[?]"
    VERIFIED = f"Each sentence was checked against the documents; {DOUBT} marks a doubtful one."
    STRAYS = "Left out, as part of no story told here"
    DISAGREEMENTS = "The sources seem to disagree"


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
    _: KW_ONLY
    as_of: datetime.date | None = None  # if it tells the state before the newest document
    label: str = ""  # the start of `text` that says when, or who speaks

    @property
    def statement(self) -> str:
        """The text without its label."""
        return self.text.removeprefix(self.label)

    def as_dict(self) -> dict[str, Any]:
        shown = {k: v for k, v in asdict(self).items() if k not in ("as_of", "label")}
        return shown | ({"as_of": self.as_of.isoformat()} if self.as_of else {})

    @property
    def cited(self) -> list[int]:
        return sorted({source.document for source in self.sources})

    @property
    def mark(self) -> str:
        """What warns a reader of it, if anything."""
        return ""


@dataclass(frozen=True)
class VerifiedSentence(Sentence):
    support: float  # from 0 to 1
    unsourced: tuple[str, ...]  # its numbers, names and quotations that no document has

    @property
    def doubtful(self) -> bool:
        return self.support < LEAST_SUPPORT

    @property
    def mark(self) -> str:
        return Wording.DOUBT if self.doubtful else ""


@dataclass(frozen=True)
class SourceDocument:
    name: str
    paragraphs: tuple[str, ...]
    words: int
    words_read: int
    unread: tuple[str, ...] = ()  # the parts of its file that are not among its paragraphs
    title: str = ""
    dating: Dating | None = None

    @property
    def details(self) -> str:
        """Its title and its date, in brackets, to follow its name."""
        date = self.dating.written() if self.dating else ""
        known = ", ".join(filter(None, [self.title, date * (date not in self.title)]))
        return known and f" ({known})"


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
    documents: tuple[SourceDocument, ...]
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

    @property
    def listed(self) -> list[int]:
        """The documents in the list of sources. Strays have a list of their own."""
        related = set(range(len(self.documents))).difference(self.strays)
        disputed = {passage.document for group in self.disagreements for passage in group}
        cited = disputed.union(*(sentence.cited for sentence in self.sentences))
        return sorted(related if len(related) <= MOST_LISTED else cited)

    @property
    def unlisted_note(self) -> str:
        count = len(self.documents) - len({*self.strays, *self.listed})
        return f"Not cited: {count:,} more document{'s' * (count > 1)}." if count else ""

    @property
    def why_empty(self) -> str:
        return f"No summary: {self.problem or 'the model wrote nothing'}."

    @property
    def is_verified(self) -> bool:
        return any(isinstance(sentence, VerifiedSentence) for sentence in self.sentences)

    def label(self, document: int) -> str:
        return f"[{document + 1}] {self.documents[document].name}{self.documents[document].details}"

    def place(self, source: Source | Passage) -> str:
        return f"{self.documents[source.document].name} ¶{source.paragraph + 1}"

    def layout(self) -> Iterator[tuple[Section, list[tuple[Sentence, ...]]]]:
        """Each section, with the sentences of each of its paragraphs."""
        whole = Section("", tuple(range(len(self.documents))), (len(self.sentences),))
        sentences = iter(self.sentences)
        for section in self.sections or [whole]:
            yield section, [tuple(islice(sentences, length)) for length in section.lengths]

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        """With its sources, for a notebook. It needs no style and no script."""
        return render(
            "summarizer/templates/fragment.html", alone=self, wording=Wording, colour=colour
        )

    def as_dict(self) -> dict[str, Any]:
        """What `summarize --json` prints."""
        return {
            "id": self.id,
            "summary": self.text,
            "sentences": [sentence.as_dict() for sentence in self.sentences],
            "read": [
                {"name": d.name, "words": d.words, "words_read": d.words_read}
                | ({"unread": list(d.unread)} if d.unread else {})
                for d in self.documents
            ],
            "sections": [
                {"heading": s.heading, "documents": [*s.documents], "lengths": [*s.lengths]}
                for s in self.sections
            ],
            "stories": list(map(list, self.stories)),
            "disagreements": [
                [{"text": s.text, "document": s.document, "paragraph": s.paragraph} for s in group]
                for group in self.disagreements
            ],
        } | {key: text for key in ("problem", "notice") if (text := getattr(self, key))}


def quoted(point: Point, wording: str = "") -> Sentence:
    """A writer may give its own `wording` of the passage. The label stays."""
    sources = sources_of((p, 1 / len(point.passages)) for p in point.passages)
    text = point.label + (wording or point.passage.text)
    return Sentence(text, sources, as_of=point.as_of, label=point.label)


def sources_of(origins: Iterable[tuple[Passage, float]]) -> tuple[Source, ...]:
    """The weights of passages, added up by paragraph. The strongest comes first."""
    weights = defaultdict[tuple[int, int], float](float)
    for passage, weight in origins:
        weights[passage.document, passage.paragraph] += weight
    ranked = sorted(weights.items(), key=lambda item: -item[1])
    return tuple(Source(*place, round(weight, 4)) for place, weight in ranked)


def run_on(texts: Sequence[str]) -> str:
    return "".join([*texts[:1], *(gap(before, text) + text for before, text in pairwise(texts))])


def documents_of(
    cluster: Cluster, paragraphs: Sequence[Sequence[str]], words_read: Sequence[int] | None = None
) -> tuple[SourceDocument, ...]:
    """Without `words_read`, all were."""
    words = [sum(map(count_words, document)) for document in paragraphs]
    read = words if words_read is None else map(min, words, words_read)
    unread = chain((document.unread for document in cluster.parsed), repeat(()))
    columns = zip(records_of(cluster, paragraphs), words, read, unread, strict=False)
    return tuple(
        SourceDocument(r.name, tuple(r.paragraphs), length, length_read, parts, r.title, r.dating)
        for r, length, length_read, parts in columns
    )
