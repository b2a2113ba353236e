"""Texts as tf-idf vectors, weighted within the one cluster."""

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MAX_PRODUCTS = 100_000  # beyond this, SciPy's sparse product repays the time to set it up


class _Entries(NamedTuple):
    """The entries of a sparse matrix by text, and within a text by the term's first use."""

    texts: NDArray[np.intp]
    terms: NDArray[np.intp]
    values: NDArray[np.float64]
    shape: tuple[int, int]

    def matrix(self) -> "csr_array":
        from scipy.sparse import csr_array

        starts = np.searchsorted(self.texts, np.arange(self.shape[0] + 1))
        return csr_array((self.values, self.terms, starts), shape=self.shape)


def term_counts(texts: Sequence[Sequence[Hashable]]) -> "csr_array":
    """[texts, distinct terms]"""
    return _counts(texts).matrix()


def tf_idf(texts: Sequence[Sequence[Hashable]], smoothing: float = 0.0) -> "csr_array":
    """Rows of length 1, or 0. Without `smoothing`, a term that every text has weighs nothing."""
    return _weights(texts, smoothing).matrix()


def cosines(texts: Sequence[Sequence[Hashable]]) -> NDArray[np.float64]:
    """[texts, texts], of their `tf_idf` vectors."""
    entries, count = _weights(texts), len(texts)
    if len(entries.values) * count > _MAX_PRODUCTS:
        vectors = entries.matrix()
        return np.asarray((vectors @ vectors.T).toarray())
    by_term = np.zeros(entries.shape[::-1])
    by_term[entries.terms, entries.texts] = entries.values
    products = by_term[entries.terms] * entries.values[:, None]
    # Summed in the order of the sparse product, so that both ways round alike.
    cells = entries.texts[:, None] * count + np.arange(count)
    sums = np.bincount(cells.ravel(), products.ravel(), minlength=count * count)
    return sums.astype(np.float64).reshape(count, count)


def _counts(texts: Sequence[Sequence[Hashable]]) -> _Entries:
    numbers: dict[Hashable, int] = {}
    terms = [numbers.setdefault(term, len(numbers)) for term in chain.from_iterable(texts)]
    rows = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    columns = np.array(terms, np.intp)
    _, firsts, counts = np.unique(
        rows * len(numbers) + columns, return_index=True, return_counts=True
    )
    order = firsts.argsort()
    firsts, values = firsts[order], counts[order].astype(np.float64)
    return _Entries(rows[firsts], columns[firsts], values, (len(texts), len(numbers)))


def _weights(texts: Sequence[Sequence[Hashable]], smoothing: float = 0.0) -> _Entries:
    rows, terms, values, shape = _counts(texts)
    values *= smoothing + np.log(len(texts) / np.bincount(terms)[terms])
    norms = np.sqrt(np.bincount(rows, values**2, minlength=len(texts)))
    return _Entries(rows, terms, values / np.where(norms > 0, norms, 1)[rows], shape)
