"""A source as pretrained models read it: in windows, each between a start and an end token."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from graphsum.data.batching import Array, Readable, Source, packed
from graphsum.text import Tokenizer


def marked_paragraphs(clusters: Sequence[Readable], tokenizer: Tokenizer) -> Source[Array]:
    """Every paragraph is a window."""
    return packed(
        [
            Readable([_marked([ids], tokenizer)[0] for ids in cluster.paragraphs], cluster.graph)
            for cluster in clusters
        ]
    )


def windowed(clusters: Sequence[Readable], tokenizer: Tokenizer, positions: int) -> Source[Array]:
    """Whole paragraphs, in windows of at most `positions` ids."""
    whole, windows = [], []
    for paragraphs, graph in clusters:
        own = [
            Readable(_marked(paragraphs[first:end], tokenizer), graph[first:end, first:end])
            for first, end in pairwise([*_starts(paragraphs, positions - 2), len(paragraphs)])
        ]
        whole.append(Readable([ids for window in own for ids in window.paragraphs], graph))
        windows += own
    return replace(packed(whole), windows=packed(windows))


def _starts(paragraphs: Sequence[Array], room: int) -> Iterator[int]:
    left = 0
    for index, ids in enumerate(paragraphs):
        if len(ids) > left:
            yield index
            left = room
        left -= len(ids)


def _marked(paragraphs: Sequence[Array], tokenizer: Tokenizer) -> list[Array]:
    marked = [np.insert(paragraphs[0], 0, tokenizer.start_id), *paragraphs[1:]]
    return [*marked[:-1], np.append(marked[-1], tokenizer.end_id)]
