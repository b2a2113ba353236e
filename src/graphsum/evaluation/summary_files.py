"""Files of summaries, and the pairing of candidates with their references."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from graphsum.corpus import Cluster, is_corpus
from graphsum.corpus.files import ending, read_lines
from graphsum.corpus.formats import ROW_READERS, stored_clusters
from graphsum.corpus.rows import clusters_from_rows
from graphsum.errors import UserError
from graphsum.settings.reading import ReadingSettings

INFER_OUTPUT = "test_final_preds.jsonl"

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')


@dataclass(frozen=True)
class SummaryFile:
    """Each row is a cluster, whose `references` are the file's summaries."""

    path: Path
    rows: Sequence[Cluster]

    def by_id(self) -> dict[str, Cluster]:
        """Empty for a file without ids."""
        if not any(row.id for row in self.rows):
            return {}
        found: dict[str, Cluster] = {}
        for row in self.rows:
            if not row.id:
                raise UserError(f"{row.place}: no id, though other rows have one; give each an id")
            if row.id in found:
                raise UserError(
                    f"{row.place}: the id {row.id!r} is also at {found[row.id].place}; "
                    "give each row its own"
                )
            found[row.id] = row
        return found

    def partners_in(self, other: "SummaryFile") -> Sequence[Cluster]:
        """The row of `other` for each row here: by id where both have ids, else by position."""
        rows, other_rows = self.by_id(), other.by_id()
        if len(self.rows) != len(other.rows):
            raise UserError(
                f"{self.path} has {len(self.rows)} summaries but {other.path} has "
                f"{len(other.rows)}; give both the same examples, or score the first ones with "
                "--limit (in a text file, an empty line counts as a summary)"
            )
        if not (rows and other_rows):
            return other.rows
        for key, row in rows.items():
            if key not in other_rows:
                raise UserError(
                    f"{row.place}: the id {key!r} is not in {other.path}; "
                    "give both the same examples"
                )
        return [other_rows[key] for key in rows]


@dataclass(frozen=True)
class Outputs:
    """What some systems wrote for the same clusters, all in one order."""

    clusters: Sequence[Cluster]  # each with an id, and a reference if references were given
    summaries: Sequence[Sequence[str]]  # for each system

    @property
    def references(self) -> list[Sequence[str]]:
        return [cluster.references for cluster in self.clusters]


def read_outputs(
    systems: Sequence[Path],
    references: Sequence[Path],
    sources: Path | None = None,
    reading: ReadingSettings | None = None,
    limit: int | None = None,
) -> Outputs:
    """In the first system's order. Without `sources`, the references may bring their documents."""
    reading = reading or ReadingSettings()
    plain = ReadingSettings(encoding=reading.encoding)  # the column flags describe the corpus
    written = [read_summaries(path, plain, limit) for path in systems]
    first = written[0]
    columns = [first.partners_in(read_summaries(path, reading, limit)) for path in references]
    read = columns[0] if columns else first.rows
    if sources:
        rows = list(islice(stored_clusters([sources], reading), limit))
        read = first.partners_in(SummaryFile(sources, rows))
    clusters = [
        replace(
            source,
            id=candidate.id or source.id or str(position),
            references=tuple(text for row in reference_rows for text in row.references) or ("",),
        )
        for position, (candidate, source, *reference_rows) in enumerate(
            zip(first.rows, read, *columns, strict=True)
        )
    ]
    return Outputs(clusters, [list(map(_candidate, first.partners_in(file))) for file in written])


def read_summaries(path: Path, reading: ReadingSettings, limit: int | None = None) -> SummaryFile:
    if (path / INFER_OUTPUT).is_file():
        path /= INFER_OUTPUT
    rows = list(islice(_rows(path, reading), limit))
    if not rows:
        raise UserError(f"{path} is empty; it should hold one summary a line")
    return SummaryFile(path, rows)


def _rows(path: Path, reading: ReadingSettings) -> Iterator[Cluster]:
    """Only in a text file is an empty line a summary."""
    if ending(path) in ROW_READERS:
        kind = ending(path)
    elif path.exists() and is_corpus(path):
        return stored_clusters([path], reading)
    else:
        lines = list(read_lines(path, reading.encoding))
        if not _JSON_START.match(next(filter(str.strip, lines), "")):
            return (
                Cluster("", (), (line.strip(),), place=f"{path}, line {number}")
                for number, line in enumerate(lines, 1)
            )
        kind = ".jsonl"
    return clusters_from_rows(ROW_READERS[kind](path, reading, "summary"), reading, "summary")


def _candidate(row: Cluster) -> str:
    if len(row.references) > 1:
        raise UserError(f"{row.place}: a candidate must be one string; join its sentences with <q>")
    return "".join(row.references)
