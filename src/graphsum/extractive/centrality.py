"""How central each passage is in its cluster's graph: PageRank, LexRank, and our own variant.

Stored checkpoints choose their paragraphs with this, so its results must not change.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from graphsum.extractive.passages import Indices, Passage, Vector, greedy, places_of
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
REPEAT = 0.1  # what is left of a term's score each time the summary says it
BREVITY = 0.5  # a passage's score is divided by its words to this power
CENTRALITY = 0.6  # and multiplied by its own rank to this power
REDUNDANT_COSINE = 0.35  # a cosine from which a passage only repeats another
# Set by reading summaries.
FRAGMENT = 0.3  # what is left of the score of a heading, a caption or a few words
OFF_QUERY = 0.1  # share of the restarts that ignore the query

MatVec = Callable[[Vector], Vector]  # x -> W x, for symmetric weights W

TOLERANCE = 1e-12
ROUNDING = 1e-9  # a node whose edges weigh less has none


def centrality(
    passages: Sequence[Passage], query: str = "", graph: NDArray[np.float32] | None = None
) -> Vector:
    """`graph`, over the paragraphs that the passages are from, replaces their own similarities."""
    *terms, query_terms = content_terms([*(passage.text for passage in passages), query])
    return _rank(passages, terms, query_terms, graph)


def central_passages(passages: Sequence[Passage], count: int, query: str = "") -> list[int]:
    """The indices of the best `count` passages, in their own order."""
    *terms, query_terms = content_terms([*(passage.text for passage in passages), query])
    rank = _rank(passages, terms, query_terms)
    words = np.array([passage.words for passage in passages])
    is_sentence = np.array([ends_sentence(passage.text) for passage in passages]) & (words > 5)
    weight = np.where(is_sentence, 1, FRAGMENT) * rank**CENTRALITY
    weight /= np.maximum(words, 1) ** BREVITY
    return sorted(_best_first(terms, rank, weight, count))


def like_query(passages: Sequence[Passage], count: int, query: str) -> list[int]:
    """The indices of the `count` passages most like `query`, the best first."""
    return list(np.argsort(-likeness(passages, query), kind="stable")[:count].tolist())


def likeness(passages: Sequence[Passage], query: str) -> Vector:
    return _relevance(content_terms([*(passage.text for passage in passages), query]))


def _rank(
    passages: Sequence[Passage],
    terms: Sequence[Sequence[str]],
    query_terms: Sequence[str],
    graph: NDArray[np.float32] | None = None,
) -> Vector:
    restart = (1.0 + places_of(passages)) ** -EARLINESS
    if query_terms:
        restart = _toward(restart, _relevance([*terms, query_terms]))
    if graph is None:
        documents = np.array([passage.document for passage in passages])
        edges = _across_documents(tf_idf(terms, SMOOTHING), documents)
    else:
        edges = _through_paragraphs(graph, passages)
    return pagerank(edges, restart, DAMPING)


def _best_first(
    terms: Sequence[Sequence[str]], rank: Vector, weight: Vector, count: int
) -> Iterator[int]:
    """Each time the passage that adds most. Repeats come last."""
    vectors = tf_idf(terms, SMOOTHING)
    # A term, or a pair of neighbouring ones, scores the rank of all the passages with it.
    ngrams = term_counts([list(dict.fromkeys([*stems, *pairwise(stems)])) for stems in terms])
    score = ngrams.T @ rank
    fresh = np.ones(len(terms), bool)

    def gains(candidates: Indices) -> Vector:
        return ((ngrams @ score + 1e-12) * weight * fresh)[candidates]

    for best in greedy(gains, [1] * len(terms), count):
        yield best
        score[ngrams[[best]].indices] *= REPEAT
        picked = vectors[[best]].toarray()[0]
        if picked.any():
            fresh &= vectors @ picked < REDUNDANT_COSINE
        else:  # passages without terms cannot be told apart, so one of them is enough
            fresh &= np.diff(ngrams.indptr) > 0


def _across_documents(vectors: "csr_array", documents: NDArray[np.int64]) -> MatVec:
    # Give each document its own copy of every term: then only its own passages meet.
    owners = np.repeat(documents, np.diff(vectors.indptr))
    _, copies = np.unique(owners * vectors.shape[1] + vectors.indices, return_inverse=True)
    shape = (vectors.shape[0], len(copies))
    apart = type(vectors)((vectors.data, copies, vectors.indptr), shape=shape)
    everywhere, inside = _cosines(vectors), _cosines(apart)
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
        return restart
    return OFF_QUERY * restart / restart.sum() + (1 - OFF_QUERY) * relevance / relevance.sum()


def lexrank_scores(texts: Sequence[str]) -> Vector:
    return pagerank(_cosines(tf_idf(content_terms(texts))), np.ones(len(texts)), DAMPING)


def lexrank(sentences: Sequence[Passage], budget: int) -> list[Passage]:
    """Erkan and Radev 2004, in its continuous form: the most central sentences that fit."""
    scores = lexrank_scores([sentence.text for sentence in sentences])
    chosen = sorted(greedy(scores.take, [sentence.words for sentence in sentences], budget))
    return [sentences[index] for index in chosen] or [sentences[int(scores.argmax())].cut(budget)]


def pagerank(weights: MatVec, restart: Vector, damping: float) -> Vector:
    """Solve r = (1 − d) restart + d W D⁻¹ r. A walk that finds no edge restarts."""
    restart = restart / restart.sum()
    degrees = weights(np.ones_like(restart))
    linked = degrees > ROUNDING
    rank, change = restart, np.inf
    while change > TOLERANCE:
        walked = damping * weights(np.where(linked, rank / np.maximum(degrees, ROUNDING), 0))
        walked = walked.clip(0)
        walked += (1 - walked.sum()) * restart
        # The change must shrink by the damping at each step; what does not is rounding.
        rank, change = walked, min(np.abs(walked - rank).sum(), damping * change)
    return rank


def _cosines(vectors: "csr_array") -> MatVec:
    """W = V Vᵀ without its diagonal. It is never formed, so the cost is linear in the text."""
    diagonal, transposed = vectors.multiply(vectors).sum(axis=1), vectors.T
    return lambda x: vectors @ (transposed @ x) - diagonal * x
