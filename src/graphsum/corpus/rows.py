"""Rows of named values to clusters, whichever format held them."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any, NamedTuple

from graphsum.corpus.cells import cell_texts, encodable, listed
from graphsum.corpus.cluster import Cluster
from graphsum.corpus.columns import Role, find_columns, plain
from graphsum.corpus.multinews import clean_summary, split_documents, with_paragraphs
from graphsum.corpus.oversize import noting_oversize
from graphsum.runtime.errors import UserError
from graphsum.settings.reading import ReadingSettings


class Row(NamedTuple):
    place: str  # its file and line, for messages
    values: Mapping[str, Any]
    oversize: str = ""  # the limit that it is over, if it has no values for that


def clusters_from_rows(
    rows: Iterable[Row], reading: ReadingSettings, needed: Role
) -> Iterator[Cluster]:
    """For rows that are a whole corpus."""
    return noting_oversize(clusters_of_part(rows, reading, needed))


def clusters_of_part(
    rows: Iterable[Row], reading: ReadingSettings, needed: Role
) -> Iterator[Cluster]:
    """The id of an oversize row was not read. Where the others have ids, it takes its place."""
    waiting, has_ids = list[Cluster](), False
    for cluster in _clusters(rows, reading, needed):
        waiting.append(cluster)
        if not cluster.oversize:
            has_ids = bool(cluster.id)
            yield from _named(waiting) if has_ids else waiting
            waiting = []
    yield from _named(waiting) if has_ids else waiting


def _named(clusters: Iterable[Cluster]) -> Iterator[Cluster]:
    return (c if c.id else replace(c, id=PurePath(c.place).name) for c in clusters)


def _clusters(rows: Iterable[Row], reading: ReadingSettings, needed: Role) -> Iterator[Cluster]:
    """A cluster for each row. Rows that name their cluster are gathered, and come last."""
    gathered: dict[str, Cluster] = {}
    names = None
    for row in rows:
        if row.oversize:
            yield Cluster("", (), place=row.place, oversize=row.oversize)
            continue
        if list(row.values) != names:  # in JSON, each row brings its own
            names = list(row.values)
            columns = find_columns(names, reading, needed, row.place)
        cluster = _cluster(row, columns, reading)
        if not columns["cluster"]:
            yield cluster
        elif not (name := unicodedata.normalize("NFC", _label(row, columns["cluster"]))):
            raise UserError(f"{row.place}: {columns['cluster'][0]!r} is empty; name the cluster")
        elif earlier := gathered.get(name):
            references = tuple(dict.fromkeys(earlier.references + cluster.references))
            documents = earlier.documents + cluster.documents
            gathered[name] = replace(earlier, documents=documents, references=references)
        else:
            gathered[name] = replace(cluster, id=name)
    yield from gathered.values()


def _cluster(row: Row, columns: Mapping[Role, list[str]], reading: ReadingSettings) -> Cluster:
    def texts(role: Role, name: str) -> list[str]:
        return cell_texts(row.values[name], name, role, reading, row.place)

    role: Role = "summary" if "summary" in columns else "candidate"
    documents = [
        text for name in columns["documents"] for text in _documents(name, texts("documents", name))
    ]
    references = [text for name in columns[role] for text in texts(role, name)]
    graph = row.values[columns["graph"][0]] if columns["graph"] else None
    return Cluster(
        id=_label(row, columns["id"]),
        documents=tuple(documents),
        references=tuple(clean_summary(text) for text in references if text.strip()),
        title=_label(row, columns["title"]),
        graph=listed(graph) or None,
        place=row.place,
    )


def _documents(name: str, texts: list[str]) -> Iterable[str]:
    if plain(name) in ("src_str", "paragraphs"):
        return ["\n\n".join(texts)]
    if len(texts) == 1 and texts[0].strip():  # a whole cluster in one string is Multi-News's way
        return split_documents(texts[0])
    return map(with_paragraphs, texts)


def _label(row: Row, names: list[str]) -> str:
    value = row.values[names[0]] if names else None
    return "" if value is None else encodable(str(value).strip())
