"""Summaries made of the documents' own sentences."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphsum.corpus import Cluster
from graphsum.corpus.cluster import errors_of
from graphsum.corpus.document import Kind
from graphsum.evaluation.oracle import oracle
from graphsum.extractive import Passage, lead_words, lexrank
from graphsum.extractive.documents import Record, records_of, spoken_sentences, with_stop
from graphsum.extractive.outline import Outline, StorySummary
from graphsum.extractive.points import Judge, Labels, Point
from graphsum.graphs import build_graph
from graphsum.runtime.errors import UserError
from graphsum.runtime.parallel import parallel_map
from graphsum.settings.summarizing import DEFAULT_WORDS, Request
from graphsum.summarizer.summary import NO_TEXT, Section, Sentence, Summary, documents_of, quoted
from graphsum.text.paragraphs import split_paragraphs

EXTRACTIVE = ("graphrank", "lead", "lexrank", "oracle")
UNANSWERED = "nothing in the documents answers the query, so this is a general summary"


@dataclass(frozen=True)
class Plan:
    """What the default model would tell of a cluster, for other models to start from."""

    blank: Summary  # all but the sentences: documents, stories, disagreements and notice
    parts: Sequence[StorySummary]  # each story that is told, with its paragraphs of points
    superseded: frozenset[Passage] = frozenset()  # what a later document changes
    labels: Labels = field(default_factory=lambda: Labels(()))

    def points(self, passages: Iterable[Passage]) -> list[Point]:
        """Any sentences of the cluster, labelled for that order: a run's first has the date."""
        return self.labels.points(passages)

    def summary(self, sentence_of: Callable[[Point], Sentence] = quoted) -> Summary:
        points = chain(*(paragraph for part in self.parts for paragraph in part.paragraphs))
        sections = tuple(
            Section(part.heading, part.story.documents, tuple(map(len, part.paragraphs)))
            for part in self.parts
        )
        return replace(self.blank, sentences=tuple(map(sentence_of, points)), sections=sections)


def plan_of(
    cluster: Cluster,
    request: Request,
    judge: Judge | None = None,
    graph: NDArray[np.float32] | None = None,
) -> Plan:
    """`judge` types the edges between similar sentences. `graph` is over all paragraphs."""
    paragraphs = list(map(split_paragraphs, cluster.documents))
    blank = Summary(cluster.id, (), documents_of(cluster, paragraphs))
    if not any(paragraphs):
        return Plan(replace(blank, problem=NO_TEXT), ())
    outline = Outline(records_of(cluster, paragraphs), judge)
    with errors_of(cluster):
        parts = outline.parts(request.max_words or DEFAULT_WORDS, request.query, graph)
    return Plan(
        _with_findings(blank, outline, request.query),
        parts,
        outline.superseded(),
        outline.labels,
    )


@dataclass(frozen=True)
class Extractive:
    name: str
    chosen_graph: str | None = None
    judge: Judge | None = None

    def with_search(self, search: Mapping[str, Any]) -> "Extractive":
        raise UserError(f"{min(search)} has no effect on {self.name}; leave it out")

    def graph_type(self, cluster: Cluster) -> str:
        return self.chosen_graph or ("similarity" if cluster.graph is None else "custom")

    def summarize(
        self, clusters: Iterable[Cluster], request: Request, processes: int
    ) -> Iterator[Summary]:
        if self.name != "graphrank" and (request.query or self.chosen_graph):
            raise UserError(f"{self.name} takes no query and no graph; use graphrank")
        return parallel_map(partial(self.summarize_one, request), clusters, processes)

    def plan(self, request: Request, cluster: Cluster) -> Plan:
        paragraphs = list(map(split_paragraphs, cluster.documents))
        with errors_of(cluster):
            graph = self._graph(paragraphs, cluster) if any(paragraphs) else None
        return plan_of(cluster, request, self.judge, graph)

    def summarize_one(self, request: Request, cluster: Cluster) -> Summary:
        if self.name == "graphrank":
            return self.plan(request, cluster).summary()
        paragraphs = list(map(split_paragraphs, cluster.documents))
        blank = Summary(cluster.id, (), documents_of(cluster, paragraphs))
        if not any(paragraphs):
            return replace(blank, problem=NO_TEXT)
        with errors_of(cluster):
            picked = self._pick(records_of(cluster, paragraphs), cluster, request)
        return replace(blank, sentences=tuple(quoted(Point(s, s.label)) for s in picked))

    def _pick(self, records: Sequence[Record], cluster: Cluster, request: Request) -> list[Passage]:
        sentences, budget = spoken_sentences(records), request.max_words or DEFAULT_WORDS
        if self.name == "oracle":
            if not cluster.references:
                raise UserError("the oracle reads the reference; give a corpus that has summaries")
            return oracle(sentences, budget, cluster.references)
        chosen = {"lead": lead_words, "lexrank": lexrank}[self.name](sentences, budget)
        return [_with_end(sentence, records[sentence.document]) for sentence in chosen]

    def _graph(
        self, paragraphs: Sequence[Sequence[str]], cluster: Cluster
    ) -> NDArray[np.float32] | None:
        """None for similarity, which graphrank takes between sentences and without a matrix."""
        kind = self.graph_type(cluster)
        if kind == "similarity":
            return None
        texts = [text for document in paragraphs for text in document]
        documents = [number for number, document in enumerate(paragraphs) for _ in document]
        return build_graph(texts, cluster.graph if kind == "custom" else kind, documents=documents)


def _with_end(sentence: Passage, record: Record) -> Passage:
    """A heading has no stop, and would run into the next sentence."""
    is_heading = sentence.block.kind is Kind.HEADING or sentence.text == record.title
    return (
        replace(sentence, text=with_stop(sentence.text.lstrip("# ") or "#"))
        if is_heading
        else sentence
    )


def _with_findings(summary: Summary, outline: Outline, query: str) -> Summary:
    return replace(
        summary,
        stories=tuple(story.documents for story in outline.stories),
        disagreements=outline.disagreements(),
        notice=UNANSWERED if query.strip() and not outline.answering(query) else "",
    )
