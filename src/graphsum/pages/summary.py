"""The page of `summarize`: each summary beside its documents and their graph."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from graphsum.corpus import Cluster
from graphsum.extractive import share_budget
from graphsum.graphs import build_graph
from graphsum.pages import colour, write_page
from graphsum.summarizer import Summary
from graphsum.summarizer.focus import Focus

MOST_NODES = 120
EDGES_A_NODE = 2.5
WEAKEST_EDGE = 0.05

Place = tuple[int, int]  # a document, and a paragraph in it


def write_summary_page(
    path: Path,
    results: Sequence[tuple[Cluster, Summary]],
    graph_types: Sequence[str],
    focuses: Sequence[Focus | None],
    model: str,
    total: int,
) -> None:
    sections = [
        {"summary": summary, "graph_type": kind, "focus": focus, **_drawing(cluster, summary, kind)}
        for (cluster, summary), kind, focus in zip(results, graph_types, focuses, strict=True)
    ]
    write_page(path, "summary.html", sections=sections, model=model, total=total, colour=colour)


def _drawing(cluster: Cluster, summary: Summary, kind: str) -> dict[str, Any]:
    """Paragraphs on a circle of radius 100, with a gap after each document, and chords between."""
    cited = {(s.document, s.paragraph) for sentence in summary.sentences for s in sentence.sources}
    lengths = [len(document.paragraphs) for document in summary.documents]
    shares = share_budget(
        lengths, max(MOST_NODES - len(cited), 0) if sum(lengths) > MOST_NODES else MOST_NODES
    )
    places = sorted(cited | {(d, p) for d, share in enumerate(shares) for p in range(share)})
    documents = sorted({document for document, _ in places})
    slots = [index + documents.index(document) for index, (document, _) in enumerate(places)]
    angles = [2 * math.pi * slot / (len(places) + len(documents)) for slot in slots]
    nodes = [
        {"place": place, "x": round(100 * math.sin(a), 1), "y": round(-100 * math.cos(a), 1)}
        for place, a in zip(places, angles, strict=True)
    ]
    graph = np.triu(_graph(cluster, summary, kind, places), 1)
    strongest = np.argsort(-graph, axis=None)[: int(EDGES_A_NODE * len(places))]
    edges = [
        (nodes[a], nodes[b], round(float(graph[a, b]), 2))
        for a, b in zip(*np.unravel_index(strongest, graph.shape), strict=True)
        if graph[a, b] >= WEAKEST_EDGE
    ]
    return {"nodes": nodes, "edges": edges, "paragraphs": sum(lengths)}


def _graph(cluster: Cluster, summary: Summary, kind: str, places: Sequence[Place]) -> Any:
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
