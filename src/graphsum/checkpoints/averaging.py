"""The mean of a run's last checkpoints."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.base import Shapes
from graphsum.checkpoints.checksum import write_with_checksum
from graphsum.checkpoints.native import (
    OPTIMIZER,
    PROGRESS,
    RESTORE,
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
    header = _header(last) | {"averaged_steps": list(steps)}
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
    shapes = _shapes(last.folder / WEIGHTS)
    sums = {name: np.zeros(shape, np.float64) for name, shape in shapes.items()}
    for checkpoint in checkpoints:
        if _model_of(checkpoint) != _model_of(last):
            raise UserError(
                f"{checkpoint.folder} and {last.folder} are of different models; lower --last"
            )
        for name, tensor in checkpoint.weights(shapes).items():
            sums[name] += tensor
    return {name: np.array(sums.pop(name) / len(checkpoints), np.float32) for name in shapes}


def _header(checkpoint: NativeCheckpoint) -> dict[str, Any]:
    return dict(json.loads((checkpoint.folder / SETTINGS).read_bytes()))


def _model_of(checkpoint: NativeCheckpoint) -> tuple[dict[str, Any], str]:
    return checkpoint.architecture(), _header(checkpoint)["vocabulary"]


def _shapes(path: Path) -> Shapes:
    try:
        with safe_open(path, "np") as file:
            names = file.keys()
            return {name: tuple(file.get_slice(name).get_shape()) for name in names}
    except (OSError, SafetensorError) as error:
        raise UserError(f"{path} is missing, cut or damaged ({error}); {RESTORE}") from None
