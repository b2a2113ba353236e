"""A cluster in the form that models read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]


@dataclass(frozen=True)
class Example:
    id: str
    paragraphs: Sequence[Ids]  # none is empty; an empty cluster has none
    graphs: Mapping[str, NDArray[np.float32]]  # kind -> [paragraphs, paragraphs]
    # <S> sentence <Q> sentence … </S> of the first reference, uncut; empty without one
    target: Ids = field(default_factory=lambda: np.zeros(0, np.int32))
    texts: Sequence[str] = ()  # each paragraph as the user wrote it
    documents: Sequence[int] = ()  # the document that each paragraph came from
    lines: Sequence[int] = ()  # and its line there; shards do not keep this
    references: Sequence[str] = ()  # untouched
