import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum.evaluation.oracle import oracle
from graphsum.extractive import Passage, graphrank, lead_words, lexrank, sentences_of
from graphsum.extractive.centrality import DAMPING, lexrank_scores

WORDS = ["storm", "boat", "wall", "town", "tide", "rain"]
TEXTS = st.lists(
    st.lists(st.sampled_from([*WORDS, "the"]), min_size=1, max_size=9).map(" ".join),
    min_size=1,
    max_size=9,
)
FLOOD = "A surge flooded the harbour district of the town on Tuesday."
FERRY = "The island ferry will not sail again for two whole weeks."
CAKE = "A local baker won a prize for her lemon cake."


@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEXTS)
def test_lexrank_agrees_with_a_direct_solve(texts):
    size = len(texts)
    counts = np.array([[text.split().count(word) for word in WORDS] for text in texts], float)
    vectors = counts * np.log(size / np.maximum((counts > 0).sum(0), 1))
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    weights = vectors @ vectors.T * (1 - np.eye(size))
    weights[weights.sum(1) == 0] = 1  # without an edge, a walk goes anywhere
    moves = weights / weights.sum(1, keepdims=True)
    solved = np.linalg.solve(np.eye(size) - DAMPING * moves.T, np.full(size, (1 - DAMPING) / size))
    assert lexrank_scores(texts) == pytest.approx(solved, abs=1e-9)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(TEXTS, min_size=1, max_size=4), st.integers(1, 40))
@pytest.mark.parametrize("system", [lead_words, lexrank, graphrank])
def test_a_summary_is_never_empty_over_budget_or_invented(system, documents, budget):
    chosen = system(sentences_of(documents), budget)
    assert 0 < sum(passage.words for passage in chosen) <= budget
    assert all(p.text in documents[p.document][p.paragraph] for p in chosen)


def texts(passages):
    return [passage.text for passage in passages]


def test_lead_shares_its_words_among_documents():
    sentences = sentences_of([["One two. Three four five six."], ["Uno."], ["A b c d e f."]])
    assert texts(lead_words(sentences, 8)) == ["One two.", "Three four", "Uno.", "A b c"]


def test_graphrank_says_what_documents_share_and_says_it_once():
    sentences = sentences_of([[CAKE, FLOOD], [FERRY, FLOOD], [FLOOD]])
    assert texts(graphrank(sentences, 12)) == [FLOOD]
    assert sorted(texts(graphrank(sentences, 99))) == sorted([CAKE, FLOOD, FERRY])


def test_graphrank_prefers_the_earlier_of_equals():
    first, second = "Red cats chase grey mice daily.", "Tall dogs guard small farms well."
    assert texts(graphrank(sentences_of([[first, second]]), 6)) == [first]
    assert texts(graphrank(sentences_of([[second, first]]), 6)) == [second]


def test_a_query_or_a_graph_steers_graphrank():
    sentences = sentences_of([[FLOOD, CAKE], [FLOOD, FERRY]])
    assert texts(graphrank(sentences, 12, query="ferries")) == [FERRY]
    assert texts(graphrank(sentences, 12, query="zebra")) == [FLOOD]
    star = np.zeros((4, 4), np.float32)
    star[1] = star[:, 1] = 1
    assert texts(graphrank(sentences, 12, graph=star)) == [CAKE]


def test_the_oracle_finds_the_sentences_of_the_best_reference():
    sentences = sentences_of([[CAKE, FLOOD], [FERRY, FLOOD]])
    assert texts(oracle(sentences, 99, ["A cake fell.", f"{FERRY} <q> {FLOOD}"])) == [FLOOD, FERRY]


def test_a_passage_keeps_its_rules_version_when_it_is_cut():
    passage = Passage("Sie sagte „nein“ dazu.", 0, 1, rules_version=1)
    assert passage.cut(3).analysis.quotations.is_open
