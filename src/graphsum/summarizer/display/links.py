"""The links between documents that are worth drawing."""

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsum.corpus import Cluster
from graphsum.extractive import share_budget
from graphsum.graphs import build_graph
from graphsum.summarizer.summary import Summary

MOST_COMPARED = 240  # paragraphs, besides the cited ones
WEAKEST_LINK = 0.2
WEAKEST_CITED_LINK = 0.1

Place = tuple[int, int]  # a document, and a paragraph in it


class Link(NamedTuple):
    upper: Place  # in the earlier document
    lower: Place
    weight: float


def best_links(
    cluster: Cluster, summary: Summary, kind: str, documents: Sequence[int], cited: Set[Place]
) -> list[Link]:
    """Each paragraph's strongest link to another document: the cited first, then by strength."""
    lengths = [len(summary.documents[document].paragraphs) for document in documents]
    shares = zip(documents, share_budget(lengths, MOST_COMPARED), strict=True)
    places = sorted(
        {(document, paragraph) for document, share in shares for paragraph in range(share)}
        | {place for place in cited if place[0] in documents}
    )
    origins = np.array([document for document, _ in places])
    graph = _graph(cluster, summary, kind, places) * (origins[:, None] != origins)
    nearest = [
        (place, places[row.argmax()], round(float(row.max()), 2))
        for place, row in zip(places, graph, strict=True)
        if row.max() >= (WEAKEST_CITED_LINK if place in cited else WEAKEST_LINK)
    ]
    nearest.sort(key=lambda link: (link[0] not in cited, -link[2]))
    return list(dict.fromkeys(Link(min(a, b), max(a, b), weight) for a, b, weight in nearest))


def _graph(
    cluster: Cluster, summary: Summary, kind: str, places: Sequence[Place]
) -> NDArray[np.float32]:
    paragraphs = [document.paragraphs for document in summary.documents]
    if kind == "custom" and not callable(cluster.graph):
        starts = np.cumsum([0, *map(len, paragraphs)])
        rows = np.array([starts[document] + paragraph for document, paragraph in places], int)
        whole = build_graph([text for document in paragraphs for text in document], cluster.graph)
        graph = whole[np.ix_(rows, rows)]
    else:
        texts, documents = [paragraphs[d][p] for d, p in places], [d for d, _ in places]
        graph = build_graph(texts, cluster.graph if kind == "custom" else kind, documents=documents)
    return np.maximum(graph, graph.T)
