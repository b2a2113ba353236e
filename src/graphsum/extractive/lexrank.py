"""LexRank (Erkan and Radev 2004), in its continuous form."""

from collections.abc import Sequence

import numpy as np

from graphsum.extractive.pagerank import Vector, cosines, pagerank
from graphsum.extractive.passages import Passage, fill
from graphsum.graphs.vectors import tf_idf
from graphsum.text.terms import content_terms

DAMPING = 0.85


def lexrank_scores(texts: Sequence[str]) -> Vector:
    return pagerank(cosines(tf_idf(content_terms(texts))), np.ones(len(texts)), DAMPING)


def lexrank(sentences: Sequence[Passage], budget: int) -> list[Passage]:
    """The most central sentences that fit in `budget` words, in the order of the sources."""
    order = np.argsort(-lexrank_scores([s.text for s in sentences]), kind="stable").tolist()
    chosen = sorted(fill(sentences, order, budget))
    return [sentences[index] for index in chosen] or [sentences[order[0]].cut(budget)]
