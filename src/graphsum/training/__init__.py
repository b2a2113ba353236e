"""One trainer for every system: a static graph, data-parallel under fleet."""

from collections.abc import Mapping
from typing import Any

from graphsum.host.processes import started_by_launcher
from graphsum.runtime import import_paddle, wants_gpu
from graphsum.training.job import TrainingJob
from graphsum.training.launcher import launch, supervision


def train(flags: Mapping[str, Any]) -> None:
    """Start or resume the run that the flags describe, in this process or in workers."""
    with supervision() as supervisor:
        job = TrainingJob.from_flags(flags)
        settings = job.settings
        if not supervisor:
            job.note_choices(flags)
        on_gpu = wants_gpu(settings.use_cuda, settings.workers)
        if settings.workers > 1 and not started_by_launcher():
            with job.lock_folder():  # refuse now, before the logs of another run are touched
                pass
            launch(flags, settings.workers, on_gpu, job.folder / "logs")
        else:
            import_paddle()
            from graphsum.training.loop import run_training

            run_training(job, supervisor)
