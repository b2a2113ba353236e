"""graphrank: what the documents agree on, said early, and said once."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from graphsum.display.console import log
from graphsum.extractive.pagerank import MatVec, Vector, cosines, pagerank
from graphsum.extractive.passages import Passage
from graphsum.graphs.vectors import term_counts, tf_idf
from graphsum.text.sentences import ends_sentence
from graphsum.text.terms import content_terms

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Tuned on the validation set of Multi-News-500.
DAMPING = 0.85
SMOOTHING = 1.0  # of the idf
SAME_DOCUMENT = 0.2  # weight of an edge inside a document
EARLINESS = 0.3  # a document's passage i is restarted at in proportion to 1 / (1 + i)^EARLINESS
REPEAT = 0.1  # what is left of a term's worth each time the summary says it
BREVITY = 0.5  # a passage's worth is divided by its words to this power
CENTRALITY = 0.6  # and multiplied by its own rank to this power
REDUNDANT_COSINE = 0.35  # a cosine from which a passage only repeats another
# Set by reading summaries.
FRAGMENT = 0.3  # what is left of the worth of a heading, a caption or a few words
OFF_QUERY = 0.1  # share of the restarts that ignore the query


def graphrank(
    sentences: Sequence[Passage],
    budget: int,
    query: str = "",
    graph: NDArray[np.float32] | None = None,
) -> list[Passage]:
    """The best sentences that fit in `budget` words. The document that opens best comes first.

    `graph`, over the paragraphs that the sentences are from, replaces their own similarities.
    """
    ranking = Ranking(sentences, query, graph)
    chosen = sorted(ranking.pick(ranking.words, budget, as_prose=True))
    by_document = [list(indices) for _, indices in groupby(chosen, lambda i: sentences[i].document)]
    by_document.sort(
        key=lambda indices: -ranking.rank[indices[0]] / (1 + ranking.positions[indices[0]])
    )
    best = sentences[int(ranking.rank.argmax())]
    return [sentences[index] for indices in by_document for index in indices] or [best.cut(budget)]


def central_passages(passages: Sequence[Passage], count: int, query: str = "") -> list[int]:
    """The indices of the best `count` passages, in their own order."""
    return sorted(Ranking(passages, query).pick(np.ones(len(passages)), count, as_prose=False))


def like_query(passages: Sequence[Passage], count: int, query: str) -> list[int]:
    """The indices of the `count` passages most like `query`, the best first."""
    relevance = _relevance(content_terms([*(passage.text for passage in passages), query]))
    return list(np.argsort(-relevance, kind="stable")[:count].tolist())


class Ranking:
    def __init__(
        self, passages: Sequence[Passage], query: str, graph: NDArray[np.float32] | None = None
    ) -> None:
        *terms, query_terms = content_terms([*(passage.text for passage in passages), query])
        self.words = np.array([passage.words for passage in passages])
        self.vectors = tf_idf(terms, SMOOTHING)
        documents = np.array([passage.document for passage in passages])
        self.positions = np.arange(len(passages)) - np.searchsorted(documents, documents)
        restart = (1.0 + self.positions) ** -EARLINESS
        if query:
            restart = _toward(restart, _relevance([*terms, query_terms]))
        if graph is None:
            edges = _across_documents(self.vectors, documents)
        else:
            edges = _through_paragraphs(graph, passages)
        self.rank = pagerank(edges, restart, DAMPING)

        # A term, or a pair of neighbouring ones, is worth the rank of all the passages with it.
        self.ngrams = term_counts(
            [list(dict.fromkeys([*stems, *pairwise(stems)])) for stems in terms]
        )
        self.is_sentence = np.array([ends_sentence(passage.text) for passage in passages])
        completeness = np.where(self.is_sentence & (self.words > 5), 1, FRAGMENT)
        self.weight = completeness * self.rank**CENTRALITY
        self.weight /= np.maximum(self.words, 1) ** BREVITY

    def pick(self, costs: NDArray[np.number], budget: int, *, as_prose: bool) -> Iterator[int]:
        """Take what adds most, until nothing fits. Prose has no repeats and no headings."""
        worth = self.ngrams.T @ self.rank
        unused, fresh = np.ones((2, len(costs)), bool)
        if as_prose and 2 * self.words[self.is_sentence].sum() > self.words.sum():
            unused &= self.is_sentence
        while (allowed := unused & (costs <= budget) & (fresh | (not as_prose))).any():
            gains = (self.ngrams @ worth + 1e-12) * self.weight
            best = int(np.where(allowed, np.where(fresh, gains, 0), -1).argmax())
            yield best
            budget, unused[best] = budget - costs[best], False
            worth[self.ngrams[[best]].indices] *= REPEAT
            picked = self.vectors[[best]].toarray()[0]
            if picked.any():
                fresh &= self.vectors @ picked < REDUNDANT_COSINE
            else:  # passages without terms cannot be told apart, so one of them is enough
                fresh &= np.diff(self.ngrams.indptr) > 0


def _across_documents(vectors: "csr_array", documents: NDArray[np.int64]) -> MatVec:
    # Give each document its own copy of every term: then only its own passages meet.
    owners = np.repeat(documents, np.diff(vectors.indptr))
    _, copies = np.unique(owners * vectors.shape[1] + vectors.indices, return_inverse=True)
    shape = (vectors.shape[0], len(copies))
    apart = type(vectors)((vectors.data, copies, vectors.indptr), shape=shape)
    everywhere, inside = cosines(vectors), cosines(apart)
    return lambda x: everywhere(x) - (1 - SAME_DOCUMENT) * inside(x)


def _through_paragraphs(graph: NDArray[np.float32], passages: Sequence[Passage]) -> MatVec:
    """Two passages are linked as their paragraphs are."""
    places = [(passage.document, passage.paragraph) for passage in passages]
    paragraph_of = np.unique(places, axis=0, return_inverse=True)[1].ravel()
    weights = (graph.astype(np.float64) + graph.T) / 2
    np.fill_diagonal(weights, 0)
    return lambda x: (weights @ np.bincount(paragraph_of, x, len(weights)))[paragraph_of]


def _relevance(terms: Sequence[Sequence[str]]) -> Vector:
    """The cosine of each text with the last, which is the query."""
    vectors = tf_idf(terms, SMOOTHING)
    return np.asarray(vectors[:-1] @ vectors[[-1]].toarray()[0])


def _toward(restart: Vector, relevance: Vector) -> Vector:
    if not relevance.any():
        log.info("no word of the query is in the documents, so it has no effect")
        return restart
    return OFF_QUERY * restart / restart.sum() + (1 - OFF_QUERY) * relevance / relevance.sum()
