"""`graphsum ratings`: filled ranking sheets to ratings and t-tests."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from graphsum.commands.printing import print_table
from graphsum.settings.base import Flag, OptionalPath, validated
from graphsum.settings.output import TableSettings


class Options(TableSettings):
    """The filled sheets."""

    sheets: Annotated[list[Path], Flag.POSITIONAL]
    """CSV files, or their folder."""
    key: OptionalPath = None
    """Default: key.json beside the first sheet."""
    encoding: str | None = None
    """The sheets' encoding. Default: detected."""


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    from graphsum.evaluation.ratings import rate, rating_rows
    from graphsum.evaluation.sheets import KEY_FILE, read_key, read_rankings, sheets_in

    sheets = [sheet for path in options.sheets for sheet in sheets_in(path)]
    key = read_key(options.key or sheets[0].with_name(KEY_FILE))
    rankings = read_rankings(sheets, key, options.encoding)
    ratings = rate(key.systems, rankings)
    note = f"{len(rankings)} rankings. Rank 1 is the best; p is from Welch's two-sided t-test."
    values = {"count": len(rankings), "systems": list(map(asdict, ratings))}
    print_table(options, rating_rows(ratings), [note], values)
