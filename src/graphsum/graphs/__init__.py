"""Paragraphs to a matrix of their relations. One file a graph."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from graphsum.corpus.cluster import CustomGraph
from graphsum.graphs.custom import custom_graph
from graphsum.graphs.discourse import discourse_graph
from graphsum.graphs.similarity import similarity_graph
from graphsum.graphs.topic import topic_graph
from graphsum.runtime.errors import UserError

__all__ = ["build_graph"]

MAX_PARAGRAPHS = 5_000  # the matrix is dense

# From the paragraphs, their documents and the number of topics.
_BUILDERS: dict[str, Callable[[Sequence[str], Sequence[int], int], NDArray[np.float64]]] = {
    "similarity": lambda paragraphs, documents, topics: similarity_graph(paragraphs),
    "topic": lambda paragraphs, documents, topics: topic_graph(paragraphs, topics),
    "discourse": lambda paragraphs, documents, topics: discourse_graph(paragraphs, documents),
}


def build_graph(
    paragraphs: Sequence[str],
    kind: str | CustomGraph | None = "similarity",
    *,
    documents: Sequence[int] | None = None,
    num_topics: int = 20,
) -> NDArray[np.float32]:
    """An [n, n] matrix from 0 (unrelated) to 1, with ones on the diagonal.

    `kind` is a name, or a matrix or function of your own, which is checked. `documents` says which
    document each paragraph is from; without it they are taken for one.
    """
    if isinstance(kind, str) and kind not in _BUILDERS:
        raise UserError(f"cannot build a {kind!r} graph; choose from {', '.join(_BUILDERS)}")
    if isinstance(paragraphs, str) or not all(isinstance(text, str) for text in paragraphs):
        raise UserError("paragraphs must be a list of strings, one a paragraph")
    if len(paragraphs) > MAX_PARAGRAPHS:
        raise UserError(
            f"a graph has at most {MAX_PARAGRAPHS:,} paragraphs, not {len(paragraphs):,}; "
            "give fewer"
        )
    if documents is not None and len(documents) != len(paragraphs):
        raise UserError("documents must hold one number for each paragraph")
    if num_topics < 1:
        raise UserError(f"num_topics cannot be {num_topics}: give 1 or more")
    if len(paragraphs) < 2:
        return np.eye(len(paragraphs), dtype=np.float32)
    origins = [0] * len(paragraphs) if documents is None else documents
    if isinstance(kind, str):
        graph = _BUILDERS[kind](paragraphs, origins, num_topics)
    else:
        graph = custom_graph(kind, paragraphs, origins)
    np.fill_diagonal(graph, 1)
    return graph.clip(0, 1).astype(np.float32)
