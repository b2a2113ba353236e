"""The similarity graph: the cosine of tf-idf vectors, weighted within the one cluster."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphsum.text.terms import paragraph_terms


def similarity_graph(paragraphs: Sequence[str]) -> NDArray[np.float64]:
    from scipy.sparse import csr_array

    bags = [Counter(terms) for terms in paragraph_terms(paragraphs, min_count=2)]
    numbers: dict[str, int] = {}
    # One entry for each term of each paragraph.
    rows = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    terms = np.array([numbers.setdefault(term, len(numbers)) for bag in bags for term in bag], int)
    counts = np.array([count for bag in bags for count in bag.values()])

    weights = counts * np.log(len(bags) / np.bincount(terms)[terms])
    norms = np.sqrt(np.bincount(rows, weights**2, minlength=len(bags)))
    weights /= np.where(norms > 0, norms, 1)[rows]
    vectors = csr_array((weights, (rows, terms)), shape=(len(bags), len(numbers)))
    return np.asarray((vectors @ vectors.T).toarray())
