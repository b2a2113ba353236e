"""Clusters from what a Python program holds: lists, dicts and tables."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from graphsum.corpus.cells import cell_texts, encodable
from graphsum.corpus.cluster import Cluster
from graphsum.corpus.rows import Row, clusters_of_part
from graphsum.runtime.errors import UserError
from graphsum.settings.reading import ReadingSettings

_KINDS = "a Cluster, a dict, a list of documents or one string"
_LONGEST_PATH = 1024


@dataclass(frozen=True, eq=False)
class InMemory:
    """Rows that a program gives in place of a file. They may be an iterator, so read them once."""

    name: str  # for messages
    rows: Any

    def __str__(self) -> str:
        return self.name

    def clusters(self, reading: ReadingSettings) -> Iterator[Cluster]:
        return map(_as_stored, clusters_in(self.rows, reading))


Source = Path | InMemory


def corpus_sources(corpus: Any) -> list[Source]:
    """A corpus is a path, a list of paths, or rows."""
    items = corpus if isinstance(corpus, list | tuple) and corpus else [corpus]
    if not all(isinstance(item, str | PathLike) for item in items):
        return [InMemory("the corpus", corpus)]
    if any("\n" in fspath(item) or len(fspath(item)) > _LONGEST_PATH for item in items):
        raise UserError("a string is taken for a path here; give each cluster as a list or a dict")
    return [Path(item) for item in items]


def summaries_source(summaries: Any, name: str) -> Source:
    """Summaries are a path, or strings, `Summary`s or predictions in the order of their corpus."""
    if isinstance(summaries, str | PathLike):
        return Path(summaries)
    if not isinstance(summaries, Iterable):
        raise UserError(f"{name} must be a path or a list of summaries")
    texts = (getattr(item, "text", getattr(item, "summary", item)) for item in summaries)
    rows = (Row(f"{name}, row {n}", {"summary": _plain(text)}) for n, text in enumerate(texts))
    return InMemory(name, rows)


def paths_among(sources: Iterable[Source]) -> list[Path]:
    return [source for source in sources if isinstance(source, Path)]


def clusters_in(corpus: Any, reading: ReadingSettings) -> Iterator[Cluster]:
    """A cluster for each row. A row without an id takes its position, from 0."""
    if isinstance(corpus, str | PathLike):
        raise UserError("a corpus is a list of rows or a table; read_corpus reads a file")
    if isinstance(corpus, Mapping) or not isinstance(records := _records(corpus), Iterable):
        raise UserError(
            f"a corpus is a table or a list of rows, each {_KINDS}; not a {type(corpus).__name__}"
        )
    return _numbered((_row(item, f"row {n}") for n, item in enumerate(records)), reading)


def _numbered(rows: Iterable[Cluster | Row], reading: ReadingSettings) -> Iterator[Cluster]:
    position = 0
    for is_row, run in groupby(rows, lambda row: isinstance(row, Row)):
        alike: Any = run
        for cluster in clusters_of_part(alike, reading, "documents") if is_row else alike:
            yield cluster if cluster.id else replace(cluster, id=str(position))
            position += 1


def _as_stored(cluster: Cluster) -> Cluster:
    """A program's own `Cluster` may hold a number for its id, or one string for its references."""
    place, reading = cluster.place or f"cluster {cluster.id}", ReadingSettings()
    documents = cell_texts(_plain(cluster.documents), "documents", "documents", reading, place)
    references = cell_texts(_plain(cluster.references), "references", "summary", reading, place)
    return replace(
        cluster,
        id=encodable(str(cluster.id)),
        documents=tuple(documents),
        references=tuple(filter(str.strip, references)),
        place=place,
    )


def _records(corpus: Any) -> Iterable[Any]:
    """Iterating over these tables would give their columns."""
    if hasattr(corpus, "iter_rows"):  # Polars
        return corpus.iter_rows(named=True)
    if hasattr(corpus, "iterrows"):  # pandas
        return corpus.to_dict("records")
    return corpus.to_pylist() if hasattr(corpus, "to_pylist") else corpus  # Arrow


def _row(item: Any, place: str) -> Cluster | Row:
    if isinstance(item, Cluster):
        return item
    if hasattr(item, "_asdict"):
        item = item._asdict()
    if hasattr(item, "items"):
        return Row(place, {str(name): _plain(value) for name, value in item.items()})
    if isinstance(item := _plain(item), str | None):
        return Row(place, {"documents": item})
    if not (isinstance(item, list) and all(isinstance(text, str) for text in item)):
        raise UserError(f"{place} must be {_KINDS}")
    return Cluster("", tuple(map(encodable, item)), place=place)


def _plain(value: Any) -> Any:
    """As JSON would hold it. A table marks an empty cell with NaN, or pandas's NA."""
    if as_list := getattr(value, "tolist", getattr(value, "to_list", None)):
        value = as_list()
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    is_nan = isinstance(value, float) and math.isnan(value)
    return None if is_nan or type(value).__name__ == "NAType" else value
