"""`graphsum sheets`: blinded ranking sheets for a human evaluation."""

from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, PositiveInt

from graphsum.commands.compare import Systems
from graphsum.commands.destinations import check_folder, inputs_of
from graphsum.runtime.errors import UserError
from graphsum.runtime.escaping import for_terminal
from graphsum.settings.base import OptionalPath, validated
from graphsum.settings.reading import CandidateSettings


class Options(Systems, CandidateSettings):
    """The sheets."""

    output: Path
    """The folder to write: a new one, or an empty one."""
    sources: OptionalPath = None
    """The corpus, whose documents the raters read."""
    references: OptionalPath = None
    """Without documents, the raters read these."""
    count: PositiveInt = 50
    """Clusters to draw."""
    raters: PositiveInt = 3
    """Sheets to write."""
    limit: PositiveInt | None = None
    """Draw only from this many examples, at the start of every file."""
    seed: NonNegativeInt = 0
    """Seed of the draw and of the shuffling."""


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    check_folder(options.output, inputs_of(dict(options)))
    if not (options.sources or options.references):
        raise UserError("raters need something to judge by; give --sources or --references")
    from graphsum.evaluation.sheets import KEY_FILE, write_sheets
    from graphsum.evaluation.summary_files import read_outputs

    names = options.distinct_names(options.systems)
    references = [options.references] if options.references else []
    outputs = read_outputs(options.systems, references, options.sources, options, options.limit)
    write_sheets(options.output, names, outputs, options.count, options.raters, options.seed)
    print(
        for_terminal(f"{options.output}: {options.raters} sheets; keep {KEY_FILE} from the raters")
    )
