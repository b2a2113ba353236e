"""One trainer for every system: a static graph, data-parallel under fleet."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

from graphsum.runtime.devices import wants_gpu
from graphsum.runtime.paddle_state import paddle_lock
from graphsum.runtime.processes import is_supervised, started_by_launcher, terminated_with_parent
from graphsum.training.job import TrainingJob
from graphsum.training.launcher import launch, supervision
from graphsum.training.metrics import check_metrics_file


def train(flags: Mapping[str, Any]) -> None:
    """Start or resume the run that the flags describe, in this process or in workers."""
    launched = started_by_launcher()
    # The workers of a killed launcher would train on unseen, and keep the run's folder locked.
    with supervision(), terminated_with_parent() if launched else nullcontext():
        job = TrainingJob.from_flags(flags)
        settings = job.settings
        check_metrics_file(job.folder)
        if not is_supervised():
            job.note_choices(flags)
        on_gpu = wants_gpu(settings.use_cuda, settings.workers)
        if settings.workers > 1 and not launched:
            with job.lock_folder():  # refuse now, before the logs of another run are touched
                pass
            launch(flags, settings.workers, on_gpu, job.folder / "logs")
        else:
            with paddle_lock():
                from graphsum.training.loop import run_training

                run_training(job)
