"""JSON Lines, with one object a line, and JSON, with one list of objects."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphsum.corpus.columns import Role, candidates
from graphsum.corpus.files import LongLine, read_lines, read_row_lines
from graphsum.corpus.rows import Row
from graphsum.runtime.errors import UserError
from graphsum.settings.reading import ReadingSettings

_EXAMPLE = '{"documents": ["…", "…"], "summary": "…"}'


def read_json(path: Path, reading: ReadingSettings, needed: Role) -> Iterator[Row]:
    """The content decides which of the two a file is, since both are often named .json."""
    lines = read_row_lines(path, reading.encoding)
    first = next((line.strip() for line in lines if isinstance(line, str) and line.strip()), "")
    if first.startswith("[") or first == "{" or _holds_a_list_of_rows(first, reading, needed):
        whole = _parsed("\n".join(read_lines(path, reading.encoding)), str(path))
        for number, row in enumerate(_rows_in(whole, reading, needed), 1):
            yield _row(row, f"{path}, item {number}")
        return
    for number, line in enumerate(read_row_lines(path, reading.encoding), 1):
        place = f"{path}, line {number}"
        if isinstance(line, LongLine):
            yield Row(place, {}, line.error.limit)
        elif line.strip():
            yield _row(_parsed(line, place), place)


def _holds_a_list_of_rows(line: str, reading: ReadingSettings, needed: Role) -> bool:
    try:
        value = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return line.endswith(("[", ",", "{"))  # one value that goes on in the next line
    return _rows_in(value, reading, needed) != [value]


def _rows_in(value: Any, reading: ReadingSettings, needed: Role) -> list[Any]:
    """A list, a list under one key as in {"data": […]}, or a single row."""
    if isinstance(value, dict) and not candidates(needed, list(value), reading):
        lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        return lists[0] if len(lists) == 1 else [value]
    return value if isinstance(value, list) else [value]


def _parsed(text: str, place: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        reason = str(error).replace("line 1 ", "").partition(" (char")[0]
        raise UserError(f"{place}: not valid JSON ({reason}); a row is like {_EXAMPLE}") from None


def _row(value: Any, place: str) -> Row:
    if not isinstance(value, dict):
        raise UserError(f"{place}: not a JSON object; a row is like {_EXAMPLE}")
    return Row(place, value)
