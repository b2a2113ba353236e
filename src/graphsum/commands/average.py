"""`graphsum average`: a run's last checkpoints to one with their mean weights."""

import re
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import PositiveInt

from graphsum.commands.arguments import as_flags
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import is_occupied, require_writable
from graphsum.settings.base import Flag, Group, validated


class Options(Group):
    """Averaging."""

    run: Annotated[Path, Flag.POSITIONAL]
    """A run's folder."""
    last: PositiveInt
    """How many of its checkpoints to average, from the latest."""
    output: Path
    """A new folder for the checkpoint."""


def average(
    run: str | PathLike[str], output: str | PathLike[str] | None = None, **flags: Any
) -> Path:
    """Write a checkpoint with the mean weights of a run's `last` ones. Returns `output`."""
    from graphsum.checkpoints.averaging import last_steps, write_average

    flags = as_flags("average", Options, {"run": run, "output": output, **flags})
    options = validated(Options, flags)
    steps = last_steps(options.run, options.last)
    _check_output(options.output, options.run)
    log.info(f"averaging the steps {', '.join(map(str, steps))} of {options.run}")
    write_average(options.run, steps, options.output)
    return options.output


def run(flags: dict[str, Any]) -> None:
    print(average(**flags))


def _check_output(output: Path, run: Path) -> None:
    if is_occupied(output):
        raise UserError(f"{output} already exists; remove it, or choose another --output")
    place, run = output.resolve(), run.resolve()
    if run in place.parents and re.fullmatch(r"step_\d+", place.relative_to(run).parts[0]):
        raise UserError(f"{output} would be taken for a step of the run; choose another --output")
    require_writable(output)
