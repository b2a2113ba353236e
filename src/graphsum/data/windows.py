"""A source in windows: the runs of tokens that an encoder reads as one sequence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from graphsum.data.batching import Array, Readable, SourceBatch, packed, readable
from graphsum.data.example import Example
from graphsum.extractive.lead import share_budget
from graphsum.settings.data import InputSettings
from graphsum.text import Tokenizer


def marked_paragraphs(clusters: Sequence[Readable], tokenizer: Tokenizer) -> SourceBatch[Array]:
    """Every paragraph is a window, between a start and an end token."""
    return packed(
        [
            cluster._replace(
                paragraphs=[_marked([ids], tokenizer)[0] for ids in cluster.paragraphs]
            )
            for cluster in clusters
        ]
    )


def windowed(
    clusters: Sequence[Readable], tokenizer: Tokenizer, positions: int
) -> SourceBatch[Array]:
    """Whole paragraphs, in windows of at most `positions` ids with their marks."""
    whole, windows = [], []
    for cluster in clusters:
        paragraphs, graphs, kinds, documents = cluster
        cluster_windows = [
            Readable(
                _marked(paragraphs[first:end], tokenizer),
                graphs[..., first:end, first:end],
                kinds,
                documents[first:end],
            )
            for first, end in pairwise([*_starts(paragraphs, positions - 2), len(paragraphs)])
        ]
        marked = [ids for window in cluster_windows for ids in window.paragraphs]
        whole.append(cluster._replace(paragraphs=marked))
        windows += cluster_windows
    return replace(packed(whole), windows=packed(windows))


def one_sequence(
    examples: Sequence[Example],
    settings: InputSettings,
    budget: int,
    marks: Tokenizer | None = None,
) -> SourceBatch[Array]:
    """A cluster is one window of one paragraph, whose `budget` of ids its documents share.

    A paragraph that gets none keeps its place, with a length of 0.
    """
    clusters = []
    for cluster in readable(examples, settings):
        kept = within_budget(cluster.paragraphs, cluster.documents, budget)
        clusters.append(cluster._replace(paragraphs=_marked(kept, marks) if marks else kept))
    joined = [Readable([np.concatenate(read.paragraphs)], np.ones((1, 1))) for read in clusters]
    return replace(packed(clusters), windows=packed(joined))


def within_budget(
    paragraphs: Sequence[Array], documents: Sequence[int], budget: int
) -> list[Array]:
    """The first ids of each document."""
    owners = list(documents[: len(paragraphs)]) or [0] * len(paragraphs)  # the release has none
    left = share_budget(
        np.bincount(owners, list(map(len, paragraphs))).astype(int).tolist(), budget
    )
    kept = []
    for owner, ids in zip(owners, paragraphs, strict=True):
        kept.append(ids[: left[owner]])
        left[owner] -= len(kept[-1])
    return kept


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
