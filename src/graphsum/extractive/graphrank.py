"""graphrank: what the documents agree on, said early, said once, and fit to be read alone."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from graphsum.extractive.centrality import centrality, likeness
from graphsum.extractive.composing import Composer, Rules
from graphsum.extractive.hits import GRAPHRANK_WEIGHTS, Hits
from graphsum.extractive.passages import Passage, Vector
from graphsum.extractive.soundness import soundness

# A sentence's expected hits are multiplied by its centrality to one of these powers.
CENTRALITY = 0.3
OWN_GRAPH = 1.5  # with a graph that the user chose
OFF_QUERY = 0.1  # what is left of the score of a sentence without a word of the query
RULES = Rules(brevity=1.0, soon_settled=75)


def graphrank(
    sentences: Sequence[Passage],
    budget: int,
    query: str = "",
    graph: NDArray[np.float32] | None = None,
) -> list[Passage]:
    """The best sentences that fit in `budget` words, in reading order."""
    return list(chain(*graphrank_paragraphs(sentences, budget, query, graph)))


def graphrank_paragraphs(
    sentences: Sequence[Passage],
    budget: int,
    query: str = "",
    graph: NDArray[np.float32] | None = None,
    weight: Vector | float = 1.0,
) -> list[list[Passage]]:
    """`graph`, over the paragraphs that the sentences are from, replaces their similarities."""
    rank = centrality(sentences, query, graph)
    weight = weight * (rank / rank.max()) ** (CENTRALITY if graph is None else OWN_GRAPH)
    is_asked = bool(query and (like := likeness(sentences, query)).any())
    if is_asked:
        weight *= OFF_QUERY + like / like.max()
    fitness = soundness(sentences)
    hits = Hits(sentences).estimate(rank, GRAPHRANK_WEIGHTS, fitness)
    composer = Composer(sentences, hits, weight, fitness, rules=RULES)
    return composer.compose(budget, from_the_top=graph is None and not is_asked)
