"""The learning rate of each update, counted from 1."""

from graphsum.settings.combined import Recipe


def learning_rate(settings: Recipe, step: int, last_step: int) -> float:
    if settings.lr_scheduler == "linear_warmup_decay":
        if settings.warmup_proportion == 0:
            return settings.learning_rate
        warmup = int(settings.warmup_proportion * last_step)
        return settings.learning_rate * linear_warmup_decay(step, warmup, last_step)
    if settings.warmup_steps == 0:
        return settings.learning_rate
    # A timed run may be shorter than its warm-up: it then runs through the same curve faster.
    allowed = max(1.0, settings.warmup_proportion * last_step)
    pace = max(1.0, settings.warmup_steps / allowed) if settings.max_minutes else 1.0
    return settings.learning_rate * noam_decay(
        step * pace, settings.warmup_steps, settings.hidden_size
    )


def noam_decay(step: float, warmup: int, width: int) -> float:
    return float(width**-0.5 * min(step**-0.5, step * warmup**-1.5))


def linear_warmup_decay(step: int, warmup: int, last_step: int) -> float:
    return step / warmup if step < warmup else 1 - step / last_step
