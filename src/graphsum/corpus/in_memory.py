"""Clusters from what a Python program holds: lists, dicts and tables."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from os import PathLike
from typing import Any

from graphsum.corpus.cells import encodable
from graphsum.corpus.cluster import Cluster
from graphsum.corpus.rows import Row, clusters_of_part
from graphsum.runtime.errors import UserError
from graphsum.settings.reading import ReadingSettings

_KINDS = "a Cluster, a dict, a list of documents or one string"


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
