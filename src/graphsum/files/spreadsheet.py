"""CSV files that open safely in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from graphsum.display.escaping import for_spreadsheet
from graphsum.files.atomic import atomic_file


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """With the mark by which spreadsheets know UTF-8."""
    with atomic_file(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [for_spreadsheet(cell) if isinstance(cell, str) else cell for cell in row]
            for row in rows
        )
