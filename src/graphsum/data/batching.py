"""Examples -> arrays. Source tokens are packed end to end; the rest is padded to the batch."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from graphsum.data.example import Example
from graphsum.settings.data import GraphControl, GraphInputSettings, InputSettings

A = TypeVar("A")  # an array here, a tensor in the models
B = TypeVar("B")
Array = NDArray[Any]


@dataclass(frozen=True)
class SourceBatch(Generic[A]):
    tokens: A  # [tokens], paragraph after paragraph, cluster after cluster
    positions: A  # [tokens], in the paragraph
    paragraphs: A  # [tokens], the paragraph's position in its cluster
    slots: A  # [tokens], where each token lies in the flattened grid
    grid: A  # [clusters, paragraphs, longest paragraph], indices of tokens; 0 as padding
    lengths: A  # [clusters, paragraphs]; 0 as padding
    cluster_slots: A  # [tokens], where each token lies in the flattened cluster grid
    cluster_grid: A  # [clusters, longest cluster], indices of tokens; 0 as padding
    documents: A  # [clusters, paragraphs], the number of each one's document; -1 as padding
    graphs: Mapping[str, A]  # by kind, [clusters, paragraphs, paragraphs]; 0 as padding
    windows: "SourceBatch[A] | None" = None  # the same tokens, with each window taken for a cluster

    @property
    def graph(self) -> A:
        """The first that graph_type names."""
        return next(iter(self.graphs.values()))

    def values(self) -> list[A]:
        found: list[A] = []
        self.map(found.append)
        return found

    def map(self, convert: Callable[[A], B]) -> "SourceBatch[B]":
        arrays = {field.name: convert(getattr(self, field.name)) for field in fields(self)[:-2]}
        return SourceBatch(
            **arrays,
            graphs={kind: convert(graph) for kind, graph in self.graphs.items()},
            windows=self.windows.map(convert) if self.windows else None,
        )


@dataclass(frozen=True)
class TargetBatch(Generic[A]):
    inputs: A  # [clusters, longest target - 1], from <S> on
    labels: A  # the same shape, up to </S>
    weights: A  # the same shape; 1 at labels and 0 at padding

    def values(self) -> list[A]:
        return [self.inputs, self.labels, self.weights]

    def map(self, convert: Callable[[A], B]) -> "TargetBatch[B]":
        return TargetBatch(*map(convert, self.values()))


class Readable(NamedTuple):
    """What a model reads of one cluster."""

    paragraphs: Sequence[Array]
    graphs: Array  # [kinds, paragraphs, paragraphs], or one matrix for all kinds
    kinds: Sequence[str] = ("similarity",)
    documents: Sequence[int] = ()  # without them, the paragraphs are taken for one document


def readable(examples: Sequence[Example], settings: InputSettings) -> list[Readable]:
    count, length, kinds = settings.max_para_num, settings.max_para_len, settings.graph_kinds
    clusters = [
        Readable(
            [ids[:length] for ids in example.paragraphs[:count]],
            np.stack([example.graphs[kind][:count, :count] for kind in kinds]),
            kinds,
            example.documents[:count],
        )
        for example in examples
    ]
    control = settings.graph_control if isinstance(settings, GraphInputSettings) else "real"
    return [read._replace(graphs=_controlled_graphs(read, control)) for read in clusters]


def packed(clusters: Sequence[Readable]) -> SourceBatch[Array]:
    """Every cluster needs at least one paragraph."""
    width = max(len(cluster.paragraphs) for cluster in clusters)
    lengths = np.zeros((len(clusters), width), np.int64)
    documents, kinds = np.full_like(lengths, -1), clusters[0].kinds
    graphs = np.zeros((len(kinds), len(clusters), width, width), np.float32)
    for row, cluster in enumerate(clusters):
        count = len(cluster.paragraphs)
        lengths[row, :count] = [len(ids) for ids in cluster.paragraphs]
        documents[row, :count] = cluster.documents if len(cluster.documents) else 0
        graphs[:, row, :count, :count] = cluster.graphs
    filled, cluster_filled = _filled(lengths), _filled(lengths.sum(axis=1))
    _, paragraphs, positions = np.nonzero(filled)
    return SourceBatch(
        tokens=np.concatenate(
            [ids for read in clusters for ids in read.paragraphs], dtype=np.int64
        ),
        positions=np.ascontiguousarray(positions),
        paragraphs=np.ascontiguousarray(paragraphs),
        slots=np.flatnonzero(filled),
        grid=_numbered(filled),
        lengths=lengths,
        cluster_slots=np.flatnonzero(cluster_filled),
        cluster_grid=_numbered(cluster_filled),
        documents=documents,
        graphs=dict(zip(kinds, graphs, strict=True)),
    )


def batch_sources(examples: Sequence[Example], settings: InputSettings) -> SourceBatch[Array]:
    return packed(readable(examples, settings))


def batch_targets(examples: Sequence[Example], settings: InputSettings) -> TargetBatch[Array]:
    """Every example needs a target. One that is cut still ends with </S>."""
    targets = [
        np.append(example.target[:-1][: settings.max_tgt_len - 1], example.target[-1])
        for example in examples
    ]
    filled = _filled(np.array([len(target) - 1 for target in targets]))
    inputs, labels = np.zeros((2, *filled.shape), np.int64)
    inputs[filled] = np.concatenate([target[:-1] for target in targets])
    labels[filled] = np.concatenate([target[1:] for target in targets])
    return TargetBatch(inputs, labels, filled.astype(np.float32))


def _controlled_graphs(cluster: Readable, control: GraphControl) -> Array:
    paragraphs, graphs = cluster.paragraphs, cluster.graphs
    if control == "real" or not len(paragraphs):
        return graphs
    count = graphs.shape[-1]
    diagonal = np.eye(count, dtype=bool)
    if control == "identity":
        return np.ones_like(graphs) * diagonal
    if control == "ones":
        return np.ones_like(graphs)
    # Seeded by the text alone, so that no batch, epoch, worker or resumption changes a shuffle.
    seed = zlib.crc32(np.concatenate(paragraphs).astype("<i4").tobytes())
    order = np.random.RandomState(seed).permutation(count)  # NumPy never changes this stream
    return np.where(diagonal, graphs, graphs[:, order][:, :, order])


def _filled(lengths: Array) -> Array:
    return np.arange(lengths.max()) < lengths[..., None]


def _numbered(filled: Array) -> Array:
    grid = np.zeros(filled.shape, np.int64)
    grid[filled] = np.arange(filled.sum())
    return grid
