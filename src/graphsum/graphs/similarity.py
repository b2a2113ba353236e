"""The similarity graph: the cosine of tf-idf vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphsum.graphs.vectors import cosines
from graphsum.text.terms import paragraph_terms


def similarity_graph(paragraphs: Sequence[str]) -> NDArray[np.float64]:
    return cosines(paragraph_terms(paragraphs, min_count=2))
