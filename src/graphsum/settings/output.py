"""The form in which a command prints its result."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from graphsum.errors import UserError
from graphsum.settings.base import Flag, Group


class JsonSwitch(Group):
    """Printing."""

    json: Annotated[bool, Flag.SWITCH] = False  # type: ignore[assignment]
    """Print JSON."""


class TableSettings(JsonSwitch):
    """The table."""

    format: Literal["terminal", "markdown", "latex", "json"] = "terminal"
    """Its form."""


def check_output_file(path: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, a file that could not be written or that would replace an input."""
    if path and path.is_dir():
        raise UserError(f"{path} is a folder; name a file to write")
    if path and path.resolve() in {other.resolve() for other in inputs if other}:
        raise UserError(f"{path} is also an input; name another file to write")
