"""A run's folder: its checkpoints `step_N`, of which the latest few and the best are kept."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from graphsum.runtime.errors import GraphSumError, UserError
from graphsum.runtime.files import locked, remove_folder
from graphsum.settings.presets import run_settings

RUNS = Path("runs")


def step_folder(run: Path, step: int) -> Path:
    return run / f"step_{step}"


def saved_steps(run: Path) -> list[int]:
    matches = (re.fullmatch(r"step_(0|[1-9]\d*)", path.name) for path in run.glob("step_*"))
    return sorted(int(match[1]) for match in matches if match)


def prune(run: Path, keep: int, best_step: int | None) -> None:
    ours = [step for step in saved_steps(run) if _is_ours(step_folder(run, step))]
    for step in ours[:-keep]:
        if step != best_step:
            remove_folder(step_folder(run, step))


def _is_ours(folder: Path) -> bool:
    """The release and other trainers name their folders as we do."""
    return all((folder / name).is_file() for name in ("settings.json", "model.safetensors"))


@contextmanager
def sole_owner(run: Path, last_step: int | None) -> Iterator[None]:
    """Keep other trainings out of `run`, whose last checkpoint was seen to be `last_step`."""
    run.mkdir(parents=True, exist_ok=True)
    busy = UserError(
        f"another training is using {run}; wait for it, or choose another --checkpoints"
    )
    with locked(run, busy):
        if max(saved_steps(run), default=None) != last_step:
            raise busy  # it saved while this one was starting
        yield


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """A failure to write one of a run's files says how to go on."""
    try:
        yield
    except OSError as error:
        raise GraphSumError(
            f"could not write {path}: {error.strerror or error}. Earlier checkpoints are whole; "
            "put that right and run the same command to resume"
        ) from None


def run_folder(flags: Mapping[str, Any], unnamed: str = "graphsum") -> Path:
    """The folder that --checkpoints names, or else the one named after --config."""
    options = run_settings(flags)
    return options.checkpoints or RUNS / Path(options.config or unnamed).stem
