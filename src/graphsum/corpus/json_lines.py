"""JSON Lines: one object a cluster."""

import json
from collections.abc import Iterator
from pathlib import Path

from graphsum.corpus.cluster import Cluster
from graphsum.corpus.files import read_lines
from graphsum.corpus.rows import cluster_from_row
from graphsum.errors import UserError

_REMEDY = 'each line must be one object, such as {"documents": ["…", "…"], "summary": "…"}'


def is_json_lines(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson", ".json"))


def read_json_lines(path: Path, encoding: str | None) -> Iterator[Cluster]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            row = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            reason = str(error).replace("line 1 ", "").partition(" (char")[0]
            raise UserError(f"{place}: not valid JSON ({reason}); {_REMEDY}") from None
        if not isinstance(row, dict):
            raise UserError(f"{place}: not a JSON object; {_REMEDY}")
        yield cluster_from_row(row, place)
