"""`graphsum evaluate`: ROUGE of a file of summaries."""

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from graphsum.settings.base import Flag, Group, validated

# A field's name is its flag, and --json hides only a method that pydantic has deprecated.
warnings.filterwarnings("ignore", 'Field name "json" in "Options" shadows')


class Options(Group):
    """Scoring."""

    candidates: Path
    """The summaries to score: one a line, or JSON Lines with `summary`."""
    references: list[Path]
    """Their references, in either form. Several files give each example several references."""
    encoding: str | None = None
    """The files' encoding. Default: detected."""
    json: Annotated[bool, Flag.SWITCH] = False  # type: ignore[assignment]
    """Print one JSON object instead of the table."""


def run(flags: Mapping[str, Any]) -> None:
    options = validated(Options, flags)

    from graphsum.evaluation import read_pairs, score

    scores = score(*read_pairs(options.candidates, options.references, options.encoding))
    print(json.dumps(scores.as_dict()) if options.json else scores)
