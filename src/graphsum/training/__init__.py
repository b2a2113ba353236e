"""One trainer for every system: a static graph, data-parallel under fleet."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from graphsum.errors import UserError
from graphsum.host.launcher import started_by_launcher
from graphsum.host.processes import terminated_with_parent
from graphsum.runtime import paddle_turn, wants_gpu
from graphsum.training.job import TrainingJob
from graphsum.training.launcher import launch, supervision
from graphsum.training.metrics import check_metrics_file

if TYPE_CHECKING:
    from graphsum.training.validation import Summarize


def train(flags: Mapping[str, Any], summarize: "Summarize") -> None:
    """Start or resume the run that the flags describe, in this process or in workers."""
    launched = started_by_launcher()
    # The workers of a killed launcher would train on unseen, and keep the run's folder locked.
    with supervision() as supervisor, terminated_with_parent() if launched else nullcontext():
        job = TrainingJob.from_flags(flags)
        settings = job.settings
        check_metrics_file(job.folder)
        if not supervisor:
            job.note_choices(flags)
        on_gpu = wants_gpu(settings.use_cuda, settings.workers)
        if settings.workers > 1 and not launched:
            with job.lock_folder():  # refuse now, before the logs of another run are touched
                pass
            launch(flags, settings.workers, on_gpu, job.folder / "logs")
        else:
            with paddle_turn():
                from graphsum.training.loop import run_training

                if launched:
                    _require_same_start(job)
                run_training(job, summarize, supervisor)


def _require_same_start(job: TrainingJob) -> None:
    """Workers that start at different updates would average unrelated gradients."""
    from graphsum.runtime.workers import ProcessGroup

    step = job.resumed.folder.name if job.resumed else None
    if not ProcessGroup(job.settings).all_agree(f"{step} {job.train.dataset.fingerprint}"):
        raise UserError(
            "the workers see different checkpoints or training data; "
            f"all machines must share {job.folder} and {job.settings.train_set}"
        )
