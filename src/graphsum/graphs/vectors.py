"""Texts as tf-idf vectors, weighted within the one cluster."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def term_counts(texts: Sequence[Sequence[Hashable]]) -> "csr_array":
    """[texts, distinct terms]"""
    from scipy.sparse import csr_array

    bags = [Counter(terms) for terms in texts]
    numbers: dict[Hashable, int] = {}
    terms = [numbers.setdefault(term, len(numbers)) for bag in bags for term in bag]
    counts = np.array([count for bag in bags for count in bag.values()], np.float64)
    starts = np.cumsum([0, *map(len, bags)])
    return csr_array((counts, np.array(terms, int), starts), shape=(len(bags), len(numbers)))


def tf_idf(texts: Sequence[Sequence[Hashable]], smoothing: float = 0.0) -> "csr_array":
    """Rows of length 1, or 0. Without `smoothing`, a term that every text has weighs nothing."""
    vectors = term_counts(texts)
    terms, rows = vectors.indices, np.repeat(np.arange(len(texts)), np.diff(vectors.indptr))
    vectors.data *= smoothing + np.log(len(texts) / np.bincount(terms)[terms])
    norms = np.sqrt(np.bincount(rows, vectors.data**2, minlength=len(texts)))
    vectors.data /= np.where(norms > 0, norms, 1)[rows]
    return vectors
