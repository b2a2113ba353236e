"""Rows of named values to clusters, whichever format held them."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any, NamedTuple

from graphsum.corpus.cells import Item, cell_items, cell_texts, encodable, listed
from graphsum.corpus.cluster import Cluster
from graphsum.corpus.columns import Role, find_columns, plain, stated_fields
from graphsum.corpus.dates import date_of
from graphsum.corpus.forms import PlainText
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
            gathered[name] = replace(
                earlier,
                documents=earlier.documents + cluster.documents,
                parsed=earlier.parsed + cluster.parsed,
                references=references,
            )
        else:
            gathered[name] = replace(cluster, id=name)
    yield from gathered.values()


def _cluster(row: Row, columns: Mapping[Role, list[str]], reading: ReadingSettings) -> Cluster:
    role: Role = "summary" if "summary" in columns else "candidate"
    around = row.values if columns["cluster"] else {}  # such a row is itself a document's object
    parsed = [
        _document(text, held or around)
        for name in columns["documents"]
        for text, held in _documents(
            name, cell_items(row.values[name], name, "documents", reading, row.place)
        )
    ]
    references = [
        text
        for name in columns[role]
        for text in cell_texts(row.values[name], name, role, reading, row.place)
    ]
    graph = row.values[columns["graph"][0]] if columns["graph"] else None
    return Cluster(
        id=_label(row, columns["id"]),
        documents=tuple(document.text for document in parsed),
        parsed=tuple(parsed),
        references=tuple(clean_summary(text) for text in references if text.strip()),
        title=_label(row, columns["title"]),
        graph=listed(graph) or None,
        place=row.place,
    )


def _documents(name: str, items: list[Item]) -> list[Item]:
    if plain(name) in ("src_str", "paragraphs"):
        return [("\n\n".join(text for text, _ in items), {})]
    if len(items) == 1 and items[0][0].strip():  # a whole cluster in one string is Multi-News's way
        return [(text, items[0][1]) for text in split_documents(items[0][0])]
    return [(with_paragraphs(text), around) for text, around in items]


def _document(text: str, around: Mapping[Any, Any]) -> PlainText:
    if not around:
        return PlainText.of(text)
    fields = stated_fields(around)
    title, author = _words(fields["title"]), _words(fields["author"])
    date, dateline = date_of(fields["date"]), str(fields["date"] or "")
    return PlainText((), title=title, date=date, author=author, dateline=dateline, typed=text)


def _words(value: Any) -> str:
    names = value if isinstance(value, list) else [value]
    return encodable(", ".join(name.strip() for name in names if isinstance(name, str)))


def _label(row: Row, names: list[str]) -> str:
    value = row.values[names[0]] if names else None
    return "" if value is None else encodable(str(value).strip())
