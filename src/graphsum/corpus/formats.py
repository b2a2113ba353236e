"""The table of corpus formats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from graphsum.corpus import json_lines, multinews
from graphsum.corpus.cluster import Cluster
from graphsum.corpus.files import require_file
from graphsum.errors import UserError


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Path], bool]
    read: Callable[[Path, str | None], Iterator[Cluster]]  # a missing id is left empty
    companions: Callable[[Path], list[Path]] = lambda path: []  # other files that it reads


FORMATS = (
    Format("JSON Lines (X.jsonl)", json_lines.is_json_lines, json_lines.read_json_lines),
    Format(
        "Multi-News lines (X.src, with X.tgt beside it)",
        multinews.is_source,
        multinews.read_line_files,
        multinews.target_files,
    ),
)


def read_corpus(paths: Sequence[Path], encoding: str | None = None) -> Iterator[Cluster]:
    """Stream the clusters of `paths` in order. One without an id takes its position, from 0."""
    position = 0
    for path, format_ in _with_formats(paths):
        start = position
        for cluster in format_.read(path, encoding):
            yield cluster if cluster.id else replace(cluster, id=str(position))
            position += 1
        if position == start:
            raise UserError(f"{path} holds no clusters; leave it out")


def corpus_files(paths: Sequence[Path]) -> list[Path]:
    """Every file that `read_corpus(paths)` reads."""
    return [
        file for path, format_ in _with_formats(paths) for file in (path, *format_.companions(path))
    ]


def _with_formats(paths: Sequence[Path]) -> list[tuple[Path, Format]]:
    known = []
    paths = [Path(path) for path in paths]
    for path in paths:
        require_file(path)
        known += [(path, format_) for format_ in FORMATS if format_.recognises(path)][:1]
    # `train.*` names the summaries as well as their sources.
    covered = {
        file.resolve() for path, format_ in known for file in (path, *format_.companions(path))
    }
    for path in paths:
        if path.resolve() not in covered:
            names = " or ".join(format_.name for format_ in FORMATS)
            raise UserError(f"{path}: cannot tell the format from the name; give {names}")
    return known
