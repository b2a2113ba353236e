"""Results on standard output."""

from collections.abc import Sequence

from graphsum.display.escaping import json_line
from graphsum.display.tables import TABLE_FORMATS, Rows
from graphsum.settings.output import TableSettings


def print_table(settings: TableSettings, rows: Rows, notes: Sequence[str], value: object) -> None:
    """`value` is the same result, for JSON."""
    as_json = settings.json or settings.format == "json"
    print(json_line(value) if as_json else TABLE_FORMATS[settings.format](rows, notes))
