"""Rows of named values to clusters, whichever format held them."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from graphsum.corpus.cluster import Cluster
from graphsum.corpus.columns import Role, find_columns, plain
from graphsum.corpus.multinews import split_documents, without_leading_dash
from graphsum.errors import UserError
from graphsum.settings.reading import ReadingSettings

_STRING = re.compile(r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*\"""", re.DOTALL)


class Row(NamedTuple):
    place: str  # its file and line, for messages
    values: Mapping[str, Any]


def clusters_from_rows(
    rows: Iterable[Row], reading: ReadingSettings, needed: Role
) -> Iterator[Cluster]:
    """A cluster for each row. Rows that name their cluster are gathered, and come last."""
    gathered: dict[str, Cluster] = {}
    names = None
    for row in rows:
        if list(row.values) != names:  # in JSON, each row brings its own
            names = list(row.values)
            columns = find_columns(names, reading, needed, row.place)
        cluster = _cluster(row, columns)
        if not columns["cluster"]:
            yield cluster
        elif not (name := _label(row, columns["cluster"])):
            raise UserError(f"{row.place}: {columns['cluster'][0]!r} is empty; name the cluster")
        elif earlier := gathered.get(name):
            references = tuple(dict.fromkeys(earlier.references + cluster.references))
            documents = earlier.documents + cluster.documents
            gathered[name] = replace(earlier, documents=documents, references=references)
        else:
            gathered[name] = replace(cluster, id=name)
    yield from gathered.values()


def _cluster(row: Row, columns: Mapping[Role, list[str]]) -> Cluster:
    documents = [text for name in columns["documents"] for text in _documents(row, name)]
    references = [text for name in columns["summary"] for text in _texts(row, name)]
    graph = row.values[columns["graph"][0]] if columns["graph"] else None
    return Cluster(
        id=_label(row, columns["id"]),
        documents=tuple(documents),
        references=tuple(without_leading_dash(text) for text in references if text.strip()),
        title=_label(row, columns["title"]),
        graph=_listed(graph) or None,
        place=row.place,
    )


def _documents(row: Row, name: str) -> Iterable[str]:
    texts = _texts(row, name)
    if plain(name) in ("src_str", "paragraphs"):
        return ["\n\n".join(texts)]
    # A whole cluster in one string is Multi-News's way.
    return split_documents(texts[0]) if len(texts) == 1 and texts[0].strip() else texts


def _texts(row: Row, name: str) -> list[str]:
    """A list inside the list is one text, given as its paragraphs."""
    value = _listed(row.values[name])
    if value is None or value == "":
        return []
    texts = []
    for item in value if isinstance(value, list) else [value]:
        parts = item if isinstance(item, list) else ["" if item is None else item]
        if not all(isinstance(part, str) for part in parts):
            raise UserError(f'{row.place}: "{name}" must be a string or a list of strings')
        texts.append(encodable("\n\n".join(parts)))
    return texts


def _listed(value: Any) -> Any:
    """The list that a cell spells as JSON, Python or NumPy would; any other value as it is."""
    if not (isinstance(value, str) and value.lstrip()[:1] + value.rstrip()[-1:] == "[]"):
        return value
    with suppress(ValueError, RecursionError):
        parsed = json.loads(value, strict=False)
        if all(isinstance(item, str | list | None) for item in parsed):
            return parsed
    if not re.fullmatch(r"[\s\[\],]*", _STRING.sub("", value)):
        return value
    # NumPy leaves out the commas, which would make Python join the strings.
    spelled = re.sub(r",\s*,", ",", _STRING.sub("S,", value)).replace("S", "{}")
    strings = (string.replace("\r", "").replace("\n", "\\n") for string in _STRING.findall(value))
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of backslashes that escape nothing
        return ast.literal_eval(spelled.format(*strings).strip())
    return value


def _label(row: Row, names: list[str]) -> str:
    value = row.values[names[0]] if names else None
    return "" if value is None else encodable(str(value).strip())


def encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, as in a cut emoji, which UTF-8 cannot hold."""
    return text.encode("utf-8", "replace").decode()
