"""The update at which a run ends."""

import json
import time
from collections.abc import Callable
from itertools import cycle, pairwise
from pathlib import Path

from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import write_text
from graphsum.runtime.ownership import has_keys, not_ours
from graphsum.training.job import TrainingJob
from graphsum.training.plan import Plan
from graphsum.training.updater import Updater

BUDGET_FILE = "budget.json"
VERSION = 1
_KEYS = {"version", "max_minutes", "updates"}
ZERO_RATES = {"main": 0.0, "pretrained": 0.0}
TRIAL_SHARE = 0.03  # of max_minutes, spent on timing updates
LONGEST_TRIAL = 20.0  # seconds
FORWARD_SHARE = 0.4  # of a training pass, for an estimate of what validation costs


def last_step(
    job: TrainingJob,
    updater: Updater,
    plan: Plan,
    first_step: int,
    decoding_seconds: Callable[[], float],
) -> int:
    """`first_step` is where the run began, and `plan` an epoch. May disturb Adam's state.

    `decoding_seconds` estimates how long one validation decodes for.
    """
    settings = job.settings
    if not settings.max_minutes:
        return settings.max_steps or first_step + settings.epoch * len(plan)
    path = job.folder / BUDGET_FILE
    if not job.resumed and path.exists() and not has_keys(path.read_bytes(), _KEYS):
        raise not_ours(path, "checkpoints")
    # Without a checkpoint, the file may be that of an attempt with another model.
    updates = _stored_updates(path, settings.max_minutes) if job.resumed else None
    if updates is None:
        seconds = 60 * settings.max_minutes
        updates = _affordable_updates(job, updater, plan, seconds, decoding_seconds())
        log.info(f"{settings.max_minutes:g} minutes allow about {updates:,} updates here")
        if updater.group.is_main:
            budget = {"version": VERSION, "max_minutes": settings.max_minutes, "updates": updates}
            write_text(path, json.dumps(budget) + "\n")
    return min(first_step + updates, settings.max_steps or first_step + updates)


def _stored_updates(path: Path, max_minutes: float) -> int | None:
    if not path.exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] <= VERSION:
            return int(stored["updates"]) if stored["max_minutes"] == max_minutes else None
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged; remove it to time the updates again") from None
    raise UserError(f"{path} was written by a newer GraphSum; upgrade this one")


def _affordable_updates(
    job: TrainingJob, updater: Updater, plan: Plan, seconds: float, decoding: float
) -> int:
    """Time real updates at a rate of zero, which leaves the weights as they are."""
    updater(plan[0], 0, ZERO_RATES)  # builds the static graph
    trial, start = min(LONGEST_TRIAL, TRIAL_SHARE * seconds), time.perf_counter()
    updates = examples = 0
    for update, upcoming in pairwise(cycle(plan)):
        updater(update, 0, ZERO_RATES, upcoming=upcoming)
        updates, examples = updates + 1, examples + sum(map(len, update))
        elapsed = updater.group.all_sum([time.perf_counter() - start])[0] / updater.group.world_size
        if elapsed >= trial:
            break
    cost = elapsed / updates
    if job.dev:
        validation = FORWARD_SHARE * len(job.dev.indices) * elapsed / examples
        cost += (validation + decoding) / job.settings.validation_interval(round(seconds / cost))
    return max(1, round((seconds - elapsed - decoding) / cost))  # the end is validated too
