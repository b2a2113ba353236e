"""The form in which a command prints its result."""

from typing import Annotated, Literal

from graphsum.settings.base import Flag, Group


class JsonSwitch(Group):
    """Printing."""

    json: Annotated[bool, Flag.SWITCH] = False  # type: ignore[assignment]
    """Print JSON."""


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
