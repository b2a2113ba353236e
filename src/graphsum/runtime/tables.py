"""Rows of text to a table for a terminal, Markdown or LaTeX. The first row is the header."""

import csv
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rich.cells import cell_len

from graphsum.runtime.escaping import for_latex, for_markdown, for_spreadsheet, one_line
from graphsum.runtime.files import atomic_file

Rows = Sequence[Sequence[str]]


def terminal(rows: Rows, notes: Sequence[str] = ()) -> str:
    cells = [list(map(one_line, row)) for row in rows]
    widths = [max(map(cell_len, column)) + 2 for column in zip(*cells, strict=True)]
    lines = (
        "".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        for row in cells
    )
    table = "\n".join(map(str.rstrip, lines))
    return "\n".join([table, "", *map(one_line, notes)]) if notes else table


def markdown(rows: Rows, notes: Sequence[str] = ()) -> str:
    header, *body = ("| " + " | ".join(map(for_markdown, row)) + " |" for row in rows)
    table = "\n".join([header, "|" + "---|" * len(rows[0]), *body])
    return "\n\n".join([table, *map(for_markdown, notes)])


def latex(rows: Rows, notes: Sequence[str] = ()) -> str:
    header, *body = (
        " & ".join(map(for_latex, row)).replace("±", r"$\pm$") + r" \\" for row in rows
    )
    begin = r"\begin{tabular}{" + "l" * len(rows[0]) + "}"
    lines = [begin, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"]
    return "\n".join([*lines, *(f"% {one_line(note)}" for note in notes)])


TABLE_FORMATS: dict[str, Callable[[Rows, Sequence[str]], str]] = {
    "terminal": terminal,
    "markdown": markdown,
    "latex": latex,
}


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """With the mark by which spreadsheets know UTF-8."""
    with atomic_file(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [for_spreadsheet(cell) if isinstance(cell, str) else cell for cell in row]
            for row in rows
        )
