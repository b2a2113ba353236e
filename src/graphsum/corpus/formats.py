"""The table of corpus formats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from graphsum.corpus import folders, multinews
from graphsum.corpus.cluster import Cluster
from graphsum.corpus.columns import Role
from graphsum.corpus.files import Paths, as_paths, ending, require_file, visible_entries
from graphsum.corpus.hiersumm import read_hiersumm
from graphsum.corpus.in_memory import InMemory, Source, paths_among
from graphsum.corpus.json_files import read_json
from graphsum.corpus.misnamed import ending_by_content
from graphsum.corpus.oversize import noting_oversize
from graphsum.corpus.parquet import read_parquet
from graphsum.corpus.rows import Row, clusters_of_part
from graphsum.corpus.tables import read_table
from graphsum.corpus.workbooks import read_workbook
from graphsum.runtime.errors import UserError
from graphsum.runtime.failed_downloads import refuse_failed_download
from graphsum.settings.base import validated
from graphsum.settings.reading import ReadingSettings

ROW_READERS: dict[str, Callable[[Path, ReadingSettings, Role], Iterator[Row]]] = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json),
    **dict.fromkeys([".csv", ".tsv"], read_table),
    **dict.fromkeys([".xlsx", ".xlsm"], read_workbook),
    ".parquet": read_parquet,
}


@dataclass(frozen=True)
class Format:
    recognises: Callable[[Path], bool]
    read: Callable[[Path, ReadingSettings], Iterator[Cluster]]  # a missing id is left empty
    files: Callable[[Path], list[Path]] = lambda path: [path]  # all that it reads


def holds_rows(path: Path) -> bool:
    return ending(path) in ROW_READERS or bool(ending_by_content(path))


def read_rows(path: Path, reading: ReadingSettings, needed: Role) -> Iterator[Row]:
    """Of a file that `holds_rows`."""
    read = ROW_READERS.get(ending(path)) or ROW_READERS[ending_by_content(path) or ".jsonl"]
    return read(path, reading, needed)


def _read_rows(path: Path, reading: ReadingSettings) -> Iterator[Cluster]:
    return clusters_of_part(read_rows(path, reading, "documents"), reading, "documents")


FOLDER_FORMATS = (
    Format(folders.is_opinosis, folders.read_opinosis, folders.files_under),
    Format(folders.is_folder_of_clusters, folders.read_folder_of_clusters, folders.files_under),
)
FILE_FORMATS = (
    Format(holds_rows, _read_rows),
    Format(lambda path: ending(path) == ".pt", read_hiersumm),
    Format(
        multinews.is_source,
        multinews.read_line_files,
        lambda path: [path, *multinews.target_files(path)],
    ),
)


def read_corpus(paths: Paths, **reading: Any) -> Iterator[Cluster]:
    """Stream the clusters of `paths` in order. One without an id takes its position, from 0.

    `reading` takes the flags for reading, such as `encoding` and `documents_column`.
    """
    return numbered_clusters(as_paths(paths), validated(ReadingSettings, reading))


def numbered_clusters(sources: Sequence[Source], reading: ReadingSettings) -> Iterator[Cluster]:
    for position, cluster in enumerate(stored_clusters(sources, reading)):
        yield cluster if cluster.id else replace(cluster, id=str(position))


def stored_clusters(sources: Sequence[Source], reading: ReadingSettings) -> Iterator[Cluster]:
    """With only the ids that the files give."""
    return noting_oversize(_clusters_in(sources, reading))


def _clusters_in(sources: Sequence[Source], reading: ReadingSettings) -> Iterator[Cluster]:
    for path, format_ in _with_formats(paths_among(sources)):
        yield from _at_least_one(
            format_.read(path, reading), f"{path} holds no clusters; leave it out"
        )
    for source in sources:
        if isinstance(source, InMemory):
            yield from _at_least_one(source.clusters(reading), f"{source} holds no clusters")


def _at_least_one(clusters: Iterator[Cluster], complaint: str) -> Iterator[Cluster]:
    if (first := next(clusters, None)) is None:
        raise UserError(complaint)
    yield first
    yield from clusters


def corpus_files(paths: Sequence[Path]) -> list[Path]:
    """Every file that `read_corpus(paths)` reads."""
    return [file for path, format_ in _with_formats(paths) for file in format_.files(path)]


def read_input(paths: Sequence[Path], reading: ReadingSettings) -> tuple[Iterator[Cluster], bool]:
    """The clusters of a corpus, or the one that documents make; and whether it was a corpus."""
    if any(map(is_corpus, paths)):
        return numbered_clusters(paths, reading), True
    return iter([folders.read_documents(paths, reading.encoding)]), False


def is_corpus(path: Path) -> bool:
    return bool(_recognised(path))


def _recognised(path: Path) -> list[tuple[Path, Format]]:
    """A folder that holds corpus files and no documents stands for those files."""
    if path.is_dir() and not folders.is_opinosis(path):
        files = folders.files_under(path)
        known = [pair for file in files for pair in _recognised(file)]
        if known and _covered(known) >= {file.resolve() for file in files}:
            return known
    formats = FOLDER_FORMATS if path.is_dir() else FILE_FORMATS
    return [(path, format_) for format_ in formats if format_.recognises(path)][:1]


def _covered(known: Sequence[tuple[Path, Format]]) -> set[Path]:
    return {file.resolve() for path, format_ in known for file in format_.files(path)}


def _with_formats(paths: Sequence[Path]) -> list[tuple[Path, Format]]:
    for path in paths:
        if not path.is_dir():
            require_file(path)
    recognised = {path: _recognised(path) for path in paths}
    known = [pair for path in paths for pair in recognised[path]]
    for path in paths:
        if path.is_dir() and not recognised[path]:
            held = "documents" if visible_entries(path) else "nothing"
            raise UserError(
                f"{path} holds {held}, so it is no corpus; give each cluster a folder inside it"
            )
        # `train.*` names the summaries as well as their sources.
        if not recognised[path] and path.resolve() not in _covered(known):
            refuse_failed_download(path)
            raise UserError(
                f"{path}: cannot tell the format from the name; a corpus is "
                f"{', '.join(ROW_READERS)}, .src with its .tgt, .source with its .target, .pt, "
                "or a folder of clusters"
            )
    return known
