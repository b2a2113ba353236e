import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum.graphs.vectors import cosines, term_counts, tf_idf


def test_terms_are_numbered_by_their_first_use():
    counts = term_counts([["b", "a", "b"], [], ["c", "a"]])
    assert counts.toarray().tolist() == [[2, 1, 0], [0, 0, 0], [0, 1, 1]]


@given(st.lists(st.lists(st.integers(0, 20), max_size=30), min_size=1, max_size=8))
@settings(deadline=None)
def test_cosines_are_those_of_the_sparse_product(texts):
    vectors = tf_idf(texts)
    np.testing.assert_allclose(cosines(texts), (vectors @ vectors.T).toarray(), rtol=1e-14)


def test_many_texts_have_cosines_too():
    texts = [[number % 2, 2 + number % 2] for number in range(400)]
    np.testing.assert_allclose(cosines(texts), np.tile(np.eye(2), (200, 200)))
