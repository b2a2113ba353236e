"""Files of summaries, and the pairing of candidates with their references."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from graphsum.corpus import Cluster, is_corpus
from graphsum.corpus.columns import Role, find_columns, is_prediction, named_by_flag, plain
from graphsum.corpus.files import read_lines
from graphsum.corpus.folders import files_under, is_about_the_folder
from graphsum.corpus.formats import holds_rows, read_rows, stored_clusters
from graphsum.corpus.in_memory import Source, paths_among
from graphsum.corpus.readers import read_text
from graphsum.corpus.rows import Row, clusters_from_rows
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.ownership import INFER_OUTPUT
from graphsum.settings.reading import CandidateSettings, ReadingSettings

_SIDE = "candidate|cand|decoded|prediction|pred|hyp|system|summary|reference|ref|gold|target"
_SIDE_IN_A_NAME = re.compile(rf"^({_SIDE})([._-]|(?=\d))|[._-]({_SIDE})$", re.IGNORECASE)


@dataclass(frozen=True)
class SummaryFile:
    """Each row is a cluster, whose `references` are the file's summaries."""

    path: Source
    rows: Sequence[Cluster]
    by_name: bool = False  # a folder, with a summary in each file
    rivals: Sequence[str] = ()  # other columns that might be the candidates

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
        if self.by_name or other.by_name:
            self._check_names(other)
            other._check_names(self)
        if len(self.rows) != len(other.rows):
            raise UserError(
                f"{self.path} has {len(self.rows)} summaries but {other.path} has "
                f"{len(other.rows)}; give both the same examples, or score the first ones with "
                "--limit (in a text file, an empty line counts as a summary)"
            )
        if not (rows and other_rows):
            return other.rows
        self._check_names(other)
        return [other_rows[key] for key in rows]

    def arranged_as(self, other: "SummaryFile") -> "SummaryFile":
        """These rows in the order of `other`, and with its ids."""
        self.partners_in(other)  # its errors name this file first
        pairs = zip(other.partners_in(self), other.rows, strict=True)
        return replace(self, rows=[replace(row, id=partner.id) for row, partner in pairs])

    def _check_names(self, other: "SummaryFile") -> None:
        partners = other.by_id()
        for key, row in self.by_id().items():
            if partners and key not in partners:
                raise UserError(
                    f"{row.place}: the id {key!r} is not in {other.path}; "
                    "give both the same examples"
                )
            if self.by_name and not partners and not key.isdecimal():
                raise UserError(
                    f"{row.place} cannot be paired, since {other.path} has no ids; "
                    "give it ids, or name the files by number in its order"
                )


@dataclass(frozen=True)
class Outputs:
    """What some systems wrote for the same clusters, all in one order."""

    clusters: Sequence[Cluster]  # each with an id, and a reference if references were given
    summaries: Sequence[Sequence[str]]  # for each system


def read_outputs(
    systems: Sequence[Source],
    references: Sequence[Source],
    sources: Source | None,
    reading: ReadingSettings,
    limit: int | None,
) -> Outputs:
    """In the first system's order, or for several systems in that of references with ids.

    Without `sources`, the references may bring their documents.
    """
    # The other column flags describe the corpus.
    own = CandidateSettings(**reading.model_dump(include={"encoding", "candidate_column"}))
    written = [read_summaries(path, own, limit, "candidate") for path in systems]
    corpus = ReadingSettings(**reading.model_dump(include=set(ReadingSettings.model_fields)))
    # Only in a system's own file does --candidate_column keep a column from being the references.
    given = [read_summaries(p, reading if p in systems else corpus, limit) for p in references]
    if len(written) > 1 and given and given[0].by_id():
        # Each system must meet the references as it would alone, whether or not it has ids.
        written = [file.arranged_as(given[0]) for file in written]
    first = written[0]
    columns = [first.partners_in(file) for file in given]
    read = columns[0] if columns else first.rows
    if sources:
        rows = list(islice(stored_clusters([sources], corpus), limit))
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
    summaries = [list(map(_candidate, first.partners_in(file))) for file in written]
    for file, texts in zip(written, summaries, strict=True):
        if references and all(t in c.references for t, c in zip(texts, clusters, strict=True)):
            _report_own_references(file, references)
    return Outputs(clusters, summaries)


def read_summaries(
    source: Source, reading: ReadingSettings, limit: int | None, role: Role = "summary"
) -> SummaryFile:
    if isinstance(source, Path):
        return _read_path(source, reading, limit, role)
    if role == "candidate":
        clusters = clusters_from_rows(source.rows, CandidateSettings(), role)
    else:
        clusters = stored_clusters([source], reading)
    if not (found := list(islice(clusters, limit))):
        raise UserError(f"{source} holds no summaries")
    return SummaryFile(source, found)


def _read_path(path: Path, reading: ReadingSettings, limit: int | None, role: Role) -> SummaryFile:
    if (path / INFER_OUTPUT).is_file():
        path /= INFER_OUTPUT
    by_name, rivals = False, []
    if holds_rows(path):
        rows = read_rows(path, reading, role)
        first = list(islice(rows, 1))
        rivals = _rivals(first[0], reading) if first and role == "candidate" else []
        clusters = clusters_from_rows(chain(first, rows), reading, role)
    elif path.exists() and is_corpus(path):
        clusters = stored_clusters([path], reading)
    elif path.is_dir():
        clusters, by_name = _files(path, reading.encoding), True
    else:
        clusters = _lines(path, reading.encoding)
    if not (found := list(islice(clusters, limit))):
        raise UserError(
            f"{path} is empty; it should hold one summary a {'file' if by_name else 'line'}"
        )
    return SummaryFile(path, found, by_name, rivals)


def _lines(path: Path, encoding: str | None) -> Iterator[Cluster]:
    """Only in a text file is an empty line a summary."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        yield Cluster("", (), (line.strip(),), place=f"{path}, line {number}")


def _files(folder: Path, encoding: str | None) -> Iterator[Cluster]:
    """7.txt, 7.ref and 7_decoded.txt all have the id 7."""
    for file in files_under(folder):
        if not is_about_the_folder(file):
            name = re.sub(r"(\.[a-z]\w*)?(\.gz)?$", "", file.name, count=1, flags=re.IGNORECASE)
            id_ = "/".join([*file.relative_to(folder).parts[:-1], _SIDE_IN_A_NAME.sub("", name)])
            text = "\n".join(read_text(file, encoding).strip().splitlines())
            yield Cluster(id_, (), (text,), place=str(file))


def _rivals(row: Row, reading: ReadingSettings) -> list[str]:
    """The columns of text without a role, where no name or flag singles out the candidates."""
    columns = find_columns(list(row.values), reading, "candidate", row.place)
    chosen = columns["candidate"][0]
    if named_by_flag("candidate", reading) or is_prediction(chosen):
        return []
    used = set(chain(*columns.values()))
    texts = (name for name, value in row.values.items() if isinstance(value, str))
    rivals = [name for name in texts if name.strip() and name not in used]
    if rivals and plain(chosen) not in ("summary", "summaries", "output"):
        raise UserError(f"{row.place}: {chosen!r} seems to hold references; {_ask_for(rivals)}")
    return rivals


def _report_own_references(file: SummaryFile, references: Sequence[Source]) -> None:
    """Every summary in `file` equals a reference, which a mix-up explains best."""
    if file.rivals:
        raise UserError(
            f"{file.path}: the column read as its candidates holds the references themselves; "
            + _ask_for(file.rivals)
        )
    if isinstance(file.path, Path) and any(map(file.path.samefile, paths_among(references))):
        log.warning(f"{file.path} is scored against itself")


def _ask_for(rivals: Sequence[str]) -> str:
    return (
        "name the candidates with --candidate_column, and the references with --summary_column "
        f"(it also has {', '.join(map(repr, rivals[:30]))})"
    )


def _candidate(row: Cluster) -> str:
    if len(row.references) > 1:
        raise UserError(f"{row.place}: a candidate must be one string; join its sentences with <q>")
    return "".join(row.references)
