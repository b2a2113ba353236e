"""The training loop: update, record, validate, save."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.base import Progress
from graphsum.checkpoints.loading import load_model
from graphsum.checkpoints.native import write_checkpoint
from graphsum.checkpoints.pretrained import load_pretrained
from graphsum.checkpoints.run_folder import prune, saved_steps, step_folder
from graphsum.models.contract import SummaryModel
from graphsum.models.passes import mean_loss
from graphsum.models.start import start_worker
from graphsum.models.weights import build_model, get_weights
from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.errors import GraphSumError, UserError
from graphsum.runtime.memory import unless_out_of_memory
from graphsum.runtime.workers import ProcessGroup
from graphsum.training import budget
from graphsum.training.job import TrainingJob
from graphsum.training.launcher import supervisor_wants_stop
from graphsum.training.metrics import Metrics
from graphsum.training.plan import Plan, Update, plan_epoch
from graphsum.training.schedules import learning_rates
from graphsum.training.settings import batches_per_update
from graphsum.training.signals import StopRequest
from graphsum.training.updater import Updater, UpdateResult
from graphsum.training.validation import (
    RougeValidation,
    has_same_best,
    sample_summary,
    track_best,
    validation_identity,
)


class NotFiniteError(GraphSumError):
    """Training has diverged, so nothing more may be saved."""


def run_training(job: TrainingJob) -> None:
    group = start_worker(job.settings)
    # Workers that start at different updates would average unrelated gradients.
    start = [job.resumed.folder.name if job.resumed else "", job.train.dataset.fingerprint]
    if any(theirs != start for theirs in group.all_gather(start)):
        raise UserError(
            "the workers see different checkpoints or training data; "
            f"all machines must share {job.folder} and {job.train.dataset.path}"
        )
    log.disabled = not group.is_main
    with ExitStack() as stack:
        if group.is_main:
            stack.enter_context(job.lock_folder())
        trainer = Trainer(job, group)
        if group.is_main:
            trainer.metrics = stack.enter_context(
                closing(Metrics(job.folder, trainer.progress.step))
            )
        trainer.run(stack.enter_context(StopRequest()))


class Trainer:
    def __init__(self, job: TrainingJob, group: ProcessGroup) -> None:
        self.job, self.group, self.settings = job, group, job.settings
        self.metrics: Metrics | None = None
        self._epochs = 0.0  # passes over the data so far
        self._timed_tokens, self._timed_seconds = 0, 0.0  # of the updates since the last record
        paddle.seed(self.settings.random_seed)
        if job.origin:
            self.model = load_model(job.origin, self.settings.model, job.tokenizer)
        else:
            self.model = build_model(self.settings.model, job.tokenizer)
            if self.settings.encoder:
                load_pretrained(self.model, self.settings)
        self.updater = Updater(self.model, job.train, self.settings, group)
        self.rouge: RougeValidation | None = None
        if job.dev and self.settings.select_by == "rouge":
            self.rouge = RougeValidation(job, job.dev, group)

        continued = job.resumed or (job.origin if self.settings.init_checkpoint else None)
        step = continued.updates_done() if continued else 0
        fresh = Progress(step, step, fits_warmup=job.fits_warmup)
        self.progress = job.resumed.progress() if job.resumed else fresh
        self.progress.data_fingerprint = job.train.dataset.fingerprint
        self.progress.batches_per_update = batches_per_update(self.settings)
        self.last_step = budget.last_step(
            job, self.updater, self._plan(0), self.progress.first_step, self._decoding_seconds
        )
        if self.last_step <= step and not job.resumed:
            raise UserError(
                f"max_steps is {self.last_step}, but init_checkpoint has made {step} updates "
                "already; raise it, or use --init_pretraining_params to count from 0"
            )
        self._measure_best_again()
        optimizer = self.updater.optimizer
        if continued:
            optimizer.load(continued.optimizer_state(optimizer.shapes()))
        else:
            optimizer.reset()
        if self.progress.loss_scale:
            self.updater.scaler.restore(self.progress.loss_scale)

    def run(self, stop: StopRequest) -> None:
        progress = self.progress
        self._introduce()
        began = time.perf_counter() - progress.seconds
        with progress_bar(self.group.is_main) as bar:
            task = bar.add_task("training", total=self.last_step, completed=progress.step)
            for update, upcoming in self._updates():
                rates = learning_rates(
                    self.settings, progress.step, self.last_step, progress.fits_warmup
                )
                asked = stop.requested or supervisor_wants_stop()
                start = time.perf_counter()
                result = self.updater(update, progress.step, rates, asked, upcoming)
                self._require_finite(result.finite)
                self._count(result, time.perf_counter() - start)
                progress.seconds = time.perf_counter() - began
                self._after_update(rates["main"], result)
                bar.update(task, advance=1, description=f"loss {result.loss / result.tokens:.3f}")
                if result.stop and progress.step < self.last_step and not self._out_of_patience():
                    self.group.barrier()  # nobody leaves before the save is whole
                    error = GraphSumError(
                        f"stopped and saved {self._folder()}; run again to resume"
                    )
                    error.exit_code = stop.exit_code
                    raise error
        self._prune()  # in case a kill came just after the last save
        self.group.barrier()
        if self._out_of_patience() and progress.step < self.last_step:
            log.info(
                f"stopped early: no new best in the last {progress.stale_validations} of the "
                "validations; a larger --patience trains on"
            )
        best = f"; the best is step_{progress.best_step}" if progress.best_step else ""
        log.info(f"finished with {self._folder()}{best}")

    def _measure_best_again(self) -> None:
        """Scores from another validation set, or by another measure, cannot be compared."""
        job, progress, measure = self.job, self.progress, validation_identity(self.job)
        is_finished = progress.step >= self.last_step
        if measure == progress.validation or (is_finished and not job.dev):
            return
        progress.validation, best_step = measure, progress.best_step
        before = replace(progress)
        progress.best_step = progress.best_loss = progress.best_rouge = None
        progress.stale_validations = 0
        if not (job.dev and best_step in saved_steps(job.folder)):
            return
        best = open_checkpoint(step_folder(job.folder, best_step))
        measured = self._validate(load_model(best, self.settings.model, job.tokenizer))
        track_best(progress, best_step, measured)
        if has_same_best(before, progress):
            progress.stale_validations = before.stale_validations
        elif is_finished:
            raise UserError(
                f"{job.folder} is finished, and chose its best step by another validation; "
                "train on with a larger --max_steps, or choose another --checkpoints folder"
            )
        else:
            log.info(f"the validation has changed, so step_{best_step} was measured again")

    def _validate(self, model: SummaryModel) -> dict[str, float]:
        assert self.job.dev
        loss = mean_loss(model, self.job.dev, self.settings, self.group, self.updater.passes)
        self._require_finite(math.isfinite(loss))
        return {"dev_loss": loss, **(self.rouge(model) if self.rouge else {})}

    def _decoding_seconds(self) -> float:
        return self.rouge.estimate_seconds(self.model) if self.rouge else 0.0

    def _out_of_patience(self) -> bool:
        patience = self.settings.patience
        return bool(self.job.dev and patience and self.progress.stale_validations >= patience)

    def _plan(self, epoch: int) -> Plan:
        train = self.job.train
        return plan_epoch(
            train.indices, train.target_lengths, self.settings, self.group.world_size, epoch
        )

    def _updates(self) -> Iterator[tuple[Update, Update | None]]:
        """Those that are left, each already counted in `progress`, and with the one after it."""
        progress = self.progress
        first_epoch, done = progress.epoch, progress.updates_in_epoch
        planned = (
            (epoch, number, len(plan), update)
            for epoch, plan in enumerate(map(self._plan, count(first_epoch)), first_epoch)
            for number, update in enumerate(plan, 1)
            if epoch > first_epoch or number > done
        )
        left = islice(pairwise(planned), max(0, self.last_step - progress.step))
        for (epoch, number, length, update), (*_, upcoming) in left:
            if self._out_of_patience():
                return
            progress.step += 1
            progress.epoch, progress.updates_in_epoch = epoch, number
            self._epochs = epoch + number / length
            yield update, upcoming if progress.step < self.last_step else None

    def _count(self, result: UpdateResult, seconds: float) -> None:
        progress, parts = self.progress, self.progress.unlogged_losses
        progress.unlogged_loss += result.loss
        progress.unlogged_tokens += result.tokens
        self._timed_tokens += result.tokens
        self._timed_seconds += seconds
        if len(result.losses) > 1:
            parts.update({name: parts.get(name, 0) + loss for name, loss in result.losses.items()})

    def _after_update(self, rate: float, result: UpdateResult) -> None:
        progress, settings = self.progress, self.settings

        def due(interval: int) -> bool:
            return progress.step % interval == 0 or progress.step == self.last_step

        validated, sample = {}, None
        interval = settings.validation_interval(self.last_step - progress.first_step)
        if due(interval) and (self.job.dev or due(settings.skip_steps)):
            try:
                validated = self._validate(self.model) if self.job.dev else {}
                sample = unless_out_of_memory(self._sample) if self.group.is_main else None
            except NotFiniteError:
                raise
            except Exception:  # the updates are sound, whatever the validation lacks
                self._save()
                raise
        if validated:
            track_best(progress, progress.step, validated)
        if validated or due(settings.skip_steps):
            self._record(validated, self._health(rate, result.gradient_norm, sample))
        ending = result.stop or self._out_of_patience()
        if ending or due(settings.save_steps) or progress.best_step == progress.step:
            self._save()

    def _sample(self) -> str | None:
        split = self.job.dev or self.job.train
        example = split.dataset[int(split.indices[0])]
        return sample_summary(self.model, example, self.settings.max_out_len)

    def _health(self, rate: float, gradient_norm: float, sample: str | None) -> dict[str, Any]:
        values = {
            "learning_rate": rate,
            "seconds": round(self.progress.seconds, 3),
            "epoch": round(self._epochs, 4),
            # In float16, an update that overflowed has none.
            "gradient_norm": gradient_norm if math.isfinite(gradient_norm) else None,
            "tokens_per_second": round(self._timed_tokens / self._timed_seconds, 1),
            "sample": sample,
        }
        return {name: value for name, value in values.items() if value is not None}

    def _record(self, validated: dict[str, float], health: dict[str, Any]) -> None:
        progress = self.progress
        parts = {f"loss_{name}": loss for name, loss in progress.unlogged_losses.items()}
        sums = {"loss": progress.unlogged_loss, **parts}
        losses = {name: loss / progress.unlogged_tokens for name, loss in sums.items()} | validated
        progress.unlogged_loss, progress.unlogged_losses, progress.unlogged_tokens = 0.0, {}, 0
        self._timed_tokens, self._timed_seconds = 0, 0.0
        if self.metrics:
            self.metrics.add(progress.step, losses | health)
        pace = progress.seconds / (progress.step - progress.first_step)
        shown = "  ".join(f"{name} {value:.3f}" for name, value in losses.items())
        minutes = pace * (self.last_step - progress.step) / 60
        log.info(f"step {progress.step}/{self.last_step}  {shown}  {minutes:.1f} min left")

    def _save(self) -> None:
        if not self.group.is_main:
            return
        self.progress.loss_scale = self.updater.scaler.stored()
        weights = get_weights(self.model)
        # The loss was seen before the update. Broken weights must not displace whole ones.
        self._require_finite(all(np.isfinite(tensor).all() for tensor in weights.values()))
        write_checkpoint(
            self._folder(),
            weights,
            self.updater.optimizer.state(),
            self.job.stored_settings(),
            self.job.tokenizer,
            self.progress,
            self.job.inputs,
            self.job.attachments,
        )
        self._prune()

    def _prune(self) -> None:
        if self.group.is_main:
            prune(self.job.folder, self.settings.keep_checkpoints, self.progress.best_step)

    def _folder(self) -> Path:
        return step_folder(self.job.folder, self.progress.step)

    def _require_finite(self, finite: bool) -> None:
        if not finite:
            raise NotFiniteError(
                f"the loss, a gradient or a weight is not finite at update {self.progress.step}; "
                f"the checkpoints in {self.job.folder} are untouched. "
                "Try a lower --learning_rate, in another --checkpoints folder"
            )

    def _introduce(self) -> None:
        train, size = self.job.train, sum(math.prod(p.shape) for p in self.model.parameters())
        log.debug(self.settings.model_dump_json(indent=2))
        log.info(
            f"{self.settings.model.model_name}, {size:,} parameters, {len(train.indices):,} "
            f"examples, {self.group.world_size} x {paddle.get_device().partition(':')[0]}"
        )
        if frozen := sum(math.prod(p.shape) for p in self.model.parameters() if p.stop_gradient):
            log.info(f"{frozen:,} of the parameters are frozen")
        if skipped := len(train.dataset) - len(train.indices):
            log.info(f"skipping {skipped:,} clusters with no reference or too few paragraphs")
        if (self.settings.use_fp16 or self.settings.use_bf16) and not self.group.on_gpu:
            log.info("use_fp16 and use_bf16 need a GPU; training in float32")
        if math.isfinite(most := self.updater.passes.max_examples):
            log.info(f"the memory holds {most:,} of the largest clusters in one pass")
        if self.job.resumed:
            log.info(f"resuming from {self.job.resumed.folder}")
