"""Paragraphs to a matrix of their relations. One file a graph."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from graphsum.errors import UserError
from graphsum.graphs.similarity import similarity_graph
from graphsum.graphs.topic import topic_graph

__all__ = ["build_graph", "require_graph_kind"]

_BUILDERS: dict[str, Callable[[Sequence[str], int], NDArray[np.float64]]] = {
    "similarity": lambda paragraphs, num_topics: similarity_graph(paragraphs),
    "topic": topic_graph,
}


def build_graph(
    paragraphs: Sequence[str], kind: str = "similarity", *, num_topics: int = 20
) -> NDArray[np.float32]:
    """A symmetric [n, n] matrix from 0 (unrelated) to 1, with ones on the diagonal."""
    require_graph_kind(kind)
    if isinstance(paragraphs, str) or not all(isinstance(text, str) for text in paragraphs):
        raise UserError("paragraphs must be a list of strings, one a paragraph")
    if num_topics < 1:
        raise UserError(f"num_topics cannot be {num_topics}: give 1 or more")
    if len(paragraphs) < 2:
        return np.eye(len(paragraphs), dtype=np.float32)
    graph = _BUILDERS[kind](paragraphs, num_topics)
    np.fill_diagonal(graph, 1)
    return graph.clip(0, 1).astype(np.float32)


def require_graph_kind(kind: str) -> None:
    if kind not in _BUILDERS:
        raise UserError(f"cannot build a {kind!r} graph; choose from {', '.join(_BUILDERS)}")
