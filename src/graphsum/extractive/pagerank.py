"""PageRank on a graph that is known only by its product with a vector."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Vector = NDArray[np.float64]
MatVec = Callable[[Vector], Vector]  # x -> W x, for symmetric weights W

TOLERANCE = 1e-12
ROUNDING = 1e-9  # a node whose edges weigh less has none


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


def cosines(vectors: "csr_array") -> MatVec:
    """W = V Vᵀ without its diagonal. It is never formed, so the cost is linear in the text."""
    diagonal, transposed = vectors.multiply(vectors).sum(axis=1), vectors.T
    return lambda x: vectors @ (transposed @ x) - diagonal * x
