"""An experiment's JSON file."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt, ValidationError

from graphsum.runtime.errors import UserError
from graphsum.settings.base import Group
from graphsum.settings.presets import PRESETS

GRIDS = PRESETS / "experiments"


class GridEntry(Group):
    paper: str  # its preset at the paper's budget
    small: str | None = None  # and under max_minutes; without one it is then left out
    settings: dict[str, Any] = Field({})  # over either
    search: dict[str, Any] = Field({})  # for decoding alone, so that systems can share a run


class Grid(Group):
    systems: dict[str, GridEntry] = Field(min_length=1)
    baselines: tuple[Literal["lead", "lexrank", "graphrank", "oracle"], ...] = ("lead",)
    max_words: PositiveInt = 260  # of the baselines
    published: Literal["multinews", "wikisum"] | None = None


def read_grid(name: str) -> Grid:
    shipped = sorted(path.stem for path in GRIDS.glob("*.json"))
    path = GRIDS / f"{name}.json" if name in shipped else Path(name)
    if not path.is_file():
        raise UserError(f"{name} is neither a file nor an experiment ({', '.join(shipped)})")
    try:
        return Grid.model_validate(json.loads(path.read_bytes()))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise UserError(f"{path}: {place}: {first['msg'].lower()}") from None
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}") from None
