"""A run's folder: its checkpoints `step_N`, of which the latest few and the best are kept."""

import re
import shutil
from pathlib import Path

from graphsum.atomic import PARTIAL_SUFFIX, remove_folder


def step_folder(run: Path, step: int) -> Path:
    return run / f"step_{step}"


def saved_steps(run: Path) -> list[int]:
    matches = (re.fullmatch(r"step_(0|[1-9]\d*)", path.name) for path in run.glob("step_*"))
    return sorted(int(match[1]) for match in matches if match)


def prune(run: Path, keep: int, best_step: int | None) -> None:
    for step in saved_steps(run)[:-keep]:
        if step != best_step:
            remove_folder(step_folder(run, step))


def remove_unfinished(run: Path) -> None:
    """Clear what a kill in the middle of a save left behind."""
    for path in run.glob(f".step_*{PARTIAL_SUFFIX}"):
        shutil.rmtree(path)
