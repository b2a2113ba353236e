"""Rows of text to a table for a terminal, Markdown or LaTeX. The first row is the header."""

from collections.abc import Callable, Sequence

from rich.cells import cell_len

from graphsum.display.escaping import for_latex, for_markdown, one_line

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
    return "\n".join([*map(str.rstrip, lines), *[""][: len(notes)], *map(one_line, notes)])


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
