"""The form in which a command prints its result."""

import warnings
from typing import Annotated, Literal

from pydantic import Field

from graphsum.settings.base import Flag, Group

# A field's name is its flag, and --json hides only a method that pydantic has deprecated.
with warnings.catch_warnings():
    warnings.filterwarnings("ignore", 'Field name "json" in ')

    class JsonSwitch(Group):
        """Printing."""

        json: Annotated[bool, Flag.SWITCH] = Field(False, description="Print JSON.")  # type: ignore[assignment]


class TableSettings(JsonSwitch):
    """The table."""

    format: Literal["terminal", "markdown", "latex", "json"] = "terminal"
    """Its form."""


class SummaryOutput(JsonSwitch):
    """Printing."""

    format: Literal["text", "markdown", "json"] = "text"
    """Markdown has numbered citations and a list of the sources."""
    evidence: Annotated[bool, Flag.SWITCH] = False
    """Print a sentence a line, with the paragraphs that it came from. In Markdown, cite them."""
