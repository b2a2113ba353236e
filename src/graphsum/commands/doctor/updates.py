"""A few updates by the real `train` command, against the same ones in float32 on the CPU."""

import os
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from graphsum.runtime.errors import GraphSumError
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve
from graphsum.training.demo import build_data
from graphsum.training.metrics import read_metrics

UPDATES = 6
PATIENCE = 180  # seconds; workers that cannot reach each other wait for ever
TOLERANCES = {"float32": 1e-3, "float16": 2e-2, "bfloat16": 5e-2}
RECIPE = {
    "config": "demo",  # it has no dropout
    "batch_size": 2,
    "learning_rate": 0.001,
    "warmup_proportion": 0,
    "eps": 1e-4,  # or Adam turns the rounding noise of a zero gradient into a full step
    "init_loss_scaling": 128,  # too low to overflow, which would skip an update
    "skip_steps": 1,
}


class Trial:
    def __init__(self, folder: Path, on_gpu: bool, batches: int) -> None:
        """Each update has this many `batches`, however many workers share them."""
        self._folder, self._on_gpu, self._batches = folder, on_gpu, batches

    def check(self, dtype: str, workers: int = 1) -> str:
        wanted = self._reference
        losses = self._train(
            f"{dtype}-{workers}",
            use_cuda=self._on_gpu,
            use_fp16=dtype == "float16",
            use_bf16=dtype == "bfloat16",
            workers=workers,
            accumulate_steps=self._batches // workers,
        )
        gap = np.abs(np.subtract(losses, wanted)).max()
        detail = (
            f"the loss goes from {losses[0]:.3f} to {losses[-1]:.3f} in {UPDATES} updates, and "
            f"differs by {gap:.1e} from portable float32 on the CPU (limit {TOLERANCES[dtype]:g})"
        )
        if not gap <= TOLERANCES[dtype]:
            raise GraphSumError(detail)
        return detail

    @cached_property
    def _reference(self) -> list[float]:
        """A GPU draws other weights from the seed, so all runs start from one made on the CPU."""
        if not (self._folder / "data").exists():
            build_data(self._folder / "data", resolve(Settings, RECIPE), {"train": (200, 1)})
        self._train("start", "portable", use_cuda=False, max_steps=1, init_pretraining_params="")
        return self._train("reference", "portable", use_cuda=False, accumulate_steps=self._batches)

    def _train(self, name: str, kernels: str | None = None, **changes: object) -> list[float]:
        run = self._folder / name
        flags = RECIPE | {"train_set": self._folder / "data/train", "checkpoints": run}
        flags |= {
            "init_pretraining_params": self._folder / "start",
            "max_steps": UPDATES,
            **changes,
        }
        words = [sys.executable, "-m", "graphsum", "train", *(f"--{k}={flags[k]}" for k in flags)]
        environment = os.environ | ({"GRAPHSUM_KERNELS": kernels} if kernels else {})
        try:
            subprocess.run(
                words, env=environment, capture_output=True, timeout=PATIENCE, check=True
            )
        except subprocess.TimeoutExpired:
            raise GraphSumError(f"training did not end within {PATIENCE} seconds") from None
        except subprocess.CalledProcessError as failed:
            said = failed.stderr
            with suppress(OSError):  # the folder is about to go, with the log that a message names
                said = (run / "logs/workerlog.0").read_bytes()
            last_words = " ".join(said.decode(errors="replace").split())[-500:]
            raise GraphSumError(
                f"training ended with status {failed.returncode}: {last_words}"
            ) from None
        return [line["loss"] for line in read_metrics(run)]
