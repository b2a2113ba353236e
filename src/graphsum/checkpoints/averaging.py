"""The mean of a run's last checkpoints."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.checksum import write_with_checksum
from graphsum.checkpoints.native import (
    OPTIMIZER,
    PROGRESS,
    SETTINGS,
    WEIGHTS,
    NativeCheckpoint,
)
from graphsum.checkpoints.run_folder import saved_steps, step_folder
from graphsum.data.batching import Array
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_folder


def last_steps(run: Path, count: int) -> list[int]:
    steps = saved_steps(run)
    if not steps:
        problem = "holds no step_N folders" if run.exists() else "does not exist"
        raise UserError(f"{run} {problem}; give a run's folder")
    if count > len(steps):
        raise UserError(
            f"--last is {count}, but {run} holds only the steps {', '.join(map(str, steps))}; "
            "lower it, or train with a higher --keep_checkpoints"
        )
    return steps[-count:]


def write_average(run: Path, steps: Sequence[int], output: Path) -> None:
    """All but the weights is the last step's. No training state fits them, so it has none."""
    checkpoints = [_ours(step_folder(run, step)) for step in steps]
    last, weights = checkpoints[-1], _mean_weights(checkpoints)
    header = last.stored_header | {"averaged_steps": list(steps)}
    with atomic_folder(output) as scratch:
        for entry in last.folder.iterdir():
            if entry.name not in (WEIGHTS, SETTINGS, OPTIMIZER, PROGRESS):
                copy = shutil.copytree if entry.is_dir() else shutil.copyfile
                copy(entry, scratch / entry.name)
        (scratch / SETTINGS).write_text(json.dumps(header, indent=2) + "\n", encoding="utf-8")
        write_with_checksum(scratch / WEIGHTS, weights)


def _ours(folder: Path) -> NativeCheckpoint:
    checkpoint = open_checkpoint(folder)
    if not isinstance(checkpoint, NativeCheckpoint):
        raise UserError(f"{folder} is in the 2020 release's format; give a run that `train` wrote")
    return checkpoint


def _mean_weights(checkpoints: Sequence[NativeCheckpoint]) -> dict[str, Array]:
    """One checkpoint is in memory at a time. In float64, a frozen tensor keeps its exact value."""
    last = checkpoints[-1]
    model = last.architecture(), last.vocabulary
    shapes = last.weight_shapes()
    sums = {name: np.zeros(shape, np.float64) for name, shape in shapes.items()}
    for checkpoint in checkpoints:
        if (checkpoint.architecture(), checkpoint.vocabulary) != model:
            raise UserError(
                f"{checkpoint.folder} and {last.folder} are of different models; lower --last"
            )
        for name, tensor in checkpoint.weights(shapes).items():
            sums[name] += tensor
    return {name: np.array(sums.pop(name) / len(checkpoints), np.float32) for name in shapes}
