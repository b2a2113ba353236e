"""Python's arguments, as the flags and files that a command takes."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphsum.runtime.errors import UserError
from graphsum.runtime.processes import started_by_launcher
from graphsum.settings.base import ALIASES, Group, given, note_no_effect, unknown_setting, validated
from graphsum.settings.reading import ReadingSettings

_COLUMN_FLAGS = {name for name in ReadingSettings.model_fields if name.endswith("_column")}


def as_flags(command: str, options: type[Group], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """None stands for a flag that is left out."""
    fields = options.flags()
    flags = {name: value for name, value in keywords.items() if value is not None}
    for name, alias in ALIASES.items():
        if name in fields and alias in flags:
            if name in flags:
                raise UserError(f"{alias} is another name for {name}; give only one")
            flags[name] = flags.pop(alias)
    for name, value in flags.items():
        if name not in fields:
            raise UserError(unknown_setting(name, options))
        if isinstance(value, os.PathLike):
            flags[name] = os.fspath(value)
        elif name == "graphs" and isinstance(value, list | tuple):  # workers get it as one word
            flags[name] = ",".join(value)
    if not started_by_launcher():
        note_no_effect(given(flags) & options.ignored, command)
    return flags


def paths_in(value: Any) -> list[str] | None:
    """If it is a path or a list of paths."""
    items = value if isinstance(value, list | tuple) and value else [value]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        return None
    if any("\n" in os.fspath(item) or len(os.fspath(item)) > 1024 for item in items):
        raise UserError("a string is taken for a path here; give each cluster as a list or a dict")
    return list(map(os.fspath, items))


@contextmanager
def corpus_files(corpus: Any, flags: dict[str, Any]) -> Iterator[list[str]]:
    """The paths that it names, or a temporary file of its rows, whose column flags are used up."""
    if paths := paths_in(corpus):
        yield paths
        return
    from graphsum.corpus.in_memory import clusters_in

    columns = {name: flags.pop(name) for name in _COLUMN_FLAGS & flags.keys()}
    clusters = clusters_in(corpus, validated(ReadingSettings, columns))
    with _json_lines("rows", map(_as_row, clusters)) as path:
        yield [path]


@contextmanager
def summaries_file(summaries: Any, name: str = "summaries") -> Iterator[str]:
    """The path that it names, or a temporary file of its texts, in the order of their corpus."""
    if isinstance(summaries, str | os.PathLike):
        yield os.fspath(summaries)
        return
    texts = (getattr(item, "text", getattr(item, "summary", item)) for item in summaries)
    with _json_lines(name, ({"summary": text} for text in texts)) as path:
        yield path


def _as_row(cluster: Any) -> dict[str, Any]:
    import numpy as np

    if callable(cluster.graph):
        raise UserError(
            "a cluster's graph must be a matrix here; name a function as graph_function"
        )
    graph = None if cluster.graph is None else np.asarray(cluster.graph).tolist()
    texts = {"documents": cluster.documents, "summary": cluster.references}
    return {"id": cluster.id, **texts, "title": cluster.title, "graph": graph}


@contextmanager
def _json_lines(name: str, rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="graphsum-") as folder:
        path = Path(folder) / f"{name}.jsonl"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        yield str(path)


@dataclass(frozen=True)
class InFolder:
    """A result that is stored. It serves wherever the path of its folder would."""

    folder: Path

    def __fspath__(self) -> str:
        return str(self.folder)
