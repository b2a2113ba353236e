"""Reading and writing weights: our checkpoints, and those of the 2020 release."""

from pathlib import Path

import graphsum.models  # noqa: F401 - the systems register the settings that are stored
from graphsum.checkpoints.base import Checkpoint
from graphsum.checkpoints.native import SETTINGS, WEIGHTS, NativeCheckpoint
from graphsum.checkpoints.release import ReleaseCheckpoint, is_release_checkpoint
from graphsum.checkpoints.run_folder import saved_steps, step_folder
from graphsum.extractive.salience import holds_salience
from graphsum.runtime.errors import UserError
from graphsum.runtime.failed_downloads import refuse_failed_download

__all__ = ["Checkpoint", "holds_checkpoint", "holds_selector", "open_checkpoint"]


def holds_checkpoint(path: Path) -> bool:
    """One of ours, or a run of them."""
    return path.is_dir() and ((path / WEIGHTS).exists() or bool(saved_steps(path)))


def holds_selector(path: Path) -> bool:
    """Or a subclass of it, which stores the same settings."""
    return "max_out_words" in open_checkpoint(path).settings


def open_checkpoint(path: Path) -> Checkpoint:
    """A checkpoint's folder, or a run's, which stands for its best step or else its last."""
    refuse_failed_download(path, path / SETTINGS, path / WEIGHTS)
    if (path / SETTINGS).exists() or (path / WEIGHTS).exists():
        return NativeCheckpoint(path)
    if is_release_checkpoint(path):
        return ReleaseCheckpoint(path)
    if holds_salience(path):
        raise UserError(f"{path} is a salience model, which reads text; use `summarize --model`")
    steps = saved_steps(path)
    if not steps:
        problem = "holds no checkpoint" if path.exists() else "does not exist"
        raise UserError(f"{path} {problem}; give a step_N folder or a run's folder, or train first")
    last = open_checkpoint(step_folder(path, steps[-1]))
    best = last.best_step() if isinstance(last, NativeCheckpoint) else None
    if best is not None and best in steps:
        return NativeCheckpoint(step_folder(path, best))
    return last
