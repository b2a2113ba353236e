"""Files of summaries, and the pairing of candidates with their references."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphsum.corpus.files import read_lines
from graphsum.corpus.json_lines import is_json_lines
from graphsum.errors import UserError

_ID_KEYS = ("id", "idx")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')


@dataclass(frozen=True)
class Row:
    """One example's summaries, and where they stand in their file."""

    line: int
    texts: tuple[str, ...]
    id: str | None = None


@dataclass(frozen=True)
class SummaryFile:
    path: Path
    rows: Sequence[Row]

    def by_id(self) -> dict[str, Row]:
        """The rows under their ids; empty for a file without ids."""
        if all(row.id is None for row in self.rows):
            return {}
        found: dict[str, Row] = {}
        for row in self.rows:
            place = f"{self.path}, line {row.line}"
            if row.id is None:
                raise UserError(f"{place}: no id, though other rows have one; give each an id")
            if row.id in found:
                raise UserError(
                    f"{place}: the id {row.id!r} is also on line {found[row.id].line}; "
                    "give each row its own"
                )
            found[row.id] = row
        return found


def read_pairs(
    candidates: Path, references: Sequence[Path], encoding: str | None = None
) -> tuple[list[str], list[list[str]]]:
    """The arguments of `score`, in the order of the candidates' file."""
    written = read_summaries(candidates, encoding)
    for row in written.rows:
        if len(row.texts) > 1:
            raise UserError(
                f"{candidates}, line {row.line}: a candidate must be one string; "
                "join its sentences with <q>"
            )
    columns = [_aligned(written, read_summaries(path, encoding)) for path in references]
    wanted = [[text for row in rows for text in row.texts] for rows in zip(*columns, strict=True)]
    return [row.texts[0] for row in written.rows], wanted


def read_summaries(path: Path, encoding: str | None = None) -> SummaryFile:
    """JSON Lines, or one summary a line. Only in the latter is an empty line a summary."""
    lines = list(enumerate(read_lines(path, encoding), start=1))
    filled = [(number, line) for number, line in lines if line.strip()]
    if is_json_lines(path) or (filled and _JSON_START.match(filled[0][1])):
        rows = [_json_row(path, number, line) for number, line in filled]
    else:
        rows = [Row(number, (line.strip(),)) for number, line in lines]
    if not rows:
        raise UserError(f"{path} is empty; it should hold one summary a line")
    return SummaryFile(path, rows)


def _json_row(path: Path, number: int, line: str) -> Row:
    place = f"{path}, line {number}"
    remedy = 'each line should be like {"id": 1, "summary": "..."}'
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        raise UserError(f"{place}: not valid JSON; {remedy}") from None
    if not isinstance(record, dict):
        raise UserError(f"{place}: not a JSON object; {remedy}")
    fields: dict[str, Any] = {key.strip().lower(): value for key, value in record.items()}
    summary = fields.get("summary", fields.get("summaries"))
    texts: list[Any] = summary if isinstance(summary, list) else [summary]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise UserError(f'{place}: no text under "summary"; {remedy}')
    ids = [str(fields[key]) for key in _ID_KEYS if fields.get(key) is not None]
    return Row(number, tuple(texts), ids[0] if ids else None)


def _aligned(candidates: SummaryFile, references: SummaryFile) -> Sequence[Row]:
    """The reference row of each candidate: by id where both files have ids, else by position."""
    written, wanted = candidates.by_id(), references.by_id()
    if len(candidates.rows) != len(references.rows):
        raise UserError(
            f"{candidates.path} has {len(candidates.rows)} summaries but {references.path} has "
            f"{len(references.rows)}; give both the same examples (in a text file, an empty "
            "line counts as a summary)"
        )
    if not (written and wanted):
        return references.rows
    for key, row in written.items():
        if key not in wanted:
            raise UserError(
                f"{candidates.path}, line {row.line}: the id {key!r} is not in "
                f"{references.path}; give both the same examples"
            )
    return [wanted[key] for key in written]
