"""Summaries made of the documents' own sentences."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphsum.corpus import Cluster
from graphsum.corpus.cluster import errors_of
from graphsum.data.parallel import parallel_map
from graphsum.errors import UserError
from graphsum.evaluation.oracle import oracle
from graphsum.extractive import Passage, graphrank, lead_words, lexrank, sentences_of
from graphsum.graphs import build_graph
from graphsum.salience.storage import read_salience
from graphsum.settings.summarizing import DEFAULT_WORDS, Request
from graphsum.summarizer.summary import Sentence, Source, Summary, documents_of
from graphsum.summarizer.system import NO_TEXT
from graphsum.text.paragraphs import split_paragraphs

EXTRACTIVE = ("graphrank", "lead", "lexrank", "oracle")


@dataclass(frozen=True)
class Extractive:
    name: str
    chosen_graph: str | None = None
    folder: Path | None = None  # of the salience model

    def graph_type(self, cluster: Cluster) -> str:
        return self.chosen_graph or ("similarity" if cluster.graph is None else "custom")

    def summarize(
        self, clusters: Iterable[Cluster], request: Request, processes: int
    ) -> Iterator[Summary]:
        if self.name != "graphrank" and (request.query or self.chosen_graph):
            raise UserError(f"{self.name} takes no query and no graph; use graphrank")
        return parallel_map(partial(self._summarize, request), clusters, processes)

    def _summarize(self, request: Request, cluster: Cluster) -> Summary:
        paragraphs = list(map(split_paragraphs, cluster.documents))
        documents = documents_of(cluster, paragraphs)
        if not any(paragraphs):
            return Summary(cluster.id, (), documents, NO_TEXT)
        with errors_of(cluster):
            chosen = self.pick(paragraphs, cluster, request)
        sentences = (Sentence(s.text, (Source(s.document, s.paragraph),)) for s in chosen)
        return Summary(cluster.id, tuple(sentences), documents)

    def pick(
        self, paragraphs: Sequence[Sequence[str]], cluster: Cluster, request: Request
    ) -> list[Passage]:
        sentences, budget = sentences_of(paragraphs), request.max_words or DEFAULT_WORDS
        if self.name == "graphrank":
            return graphrank(sentences, budget, request.query, self._graph(paragraphs, cluster))
        if self.folder:
            return read_salience(self.folder).summary(sentences, budget)
        if self.name == "oracle":
            if not cluster.references:
                raise UserError("the oracle reads the reference; give a corpus that has summaries")
            return oracle(sentences, budget, cluster.references)
        return {"lead": lead_words, "lexrank": lexrank}[self.name](sentences, budget)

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
