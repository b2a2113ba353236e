"""The discourse graph, after Christensen et al. 2013: how far a paragraph builds on another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphsum.graphs.vectors import term_counts
from graphsum.text.cues import Cues, find_cues

MARKER = 1.0  # "However, …" builds on the paragraph before it
PRONOUN = 1.0  # so does "She …"
DEFINITE = 0.5  # "the bridge" builds on the last paragraph to mention one
EVENT = 0.5  # "the evacuation" builds on each paragraph with "evacuated"
ENTITY = 0.2  # for each name that both have


def discourse_graph(paragraphs: Sequence[str], documents: Sequence[int]) -> NDArray[np.float64]:
    cues = find_cues(paragraphs)
    entities = [found.entities for found in cues]
    links = ENTITY * _shared(entities, entities) + _back_references(cues, documents)
    links += EVENT * _shared([found.nouns for found in cues], [found.verbs for found in cues])
    graph = (links + links.T) / 2
    np.fill_diagonal(graph, 0)
    return np.asarray(graph / (graph.max() or 1))


def _shared(rows: Sequence[set[str]], columns: Sequence[set[str]]) -> NDArray[np.float64]:
    """The size of each intersection."""
    counts = term_counts([sorted(terms) for terms in (*rows, *columns)])
    return np.asarray((counts[: len(rows)] @ counts[len(rows) :].T).toarray())


def _back_references(cues: Sequence[Cues], documents: Sequence[int]) -> NDArray[np.float64]:
    """These never cross from one document to another."""
    links = np.zeros((len(cues), len(cues)))
    last_mention: dict[tuple[int, str], int] = {}
    for index, (found, document) in enumerate(zip(cues, documents, strict=True)):
        if index and documents[index - 1] == document:
            links[index, index - 1] = MARKER * found.opens_with_marker
            links[index, index - 1] += PRONOUN * found.opens_with_pronoun
        for term in found.definite:
            if (document, term) in last_mention:
                links[index, last_mention[document, term]] += DEFINITE
        last_mention |= {(document, term): index for term in found.terms}
    return links
