"""The learning rate of each update, counted from 1."""

from graphsum.settings.job import Recipe


def learning_rates(
    settings: Recipe, step: int, last_step: int, fits_warmup: bool = False
) -> dict[str, float]:
    """By the model's groups of parameters."""
    pretrained = {
        "learning_rate": settings.pretrained_learning_rate,
        "warmup_steps": settings.pretrained_warmup_steps,
        "lr_scheduler": settings.lr_scheduler.replace("noam_decay", "inverse_sqrt"),
    }
    return {
        "main": learning_rate(settings, step, last_step, fits_warmup),
        "pretrained": learning_rate(
            settings.model_copy(update=pretrained), step, last_step, fits_warmup
        ),
    }


def learning_rate(settings: Recipe, step: int, last_step: int, fits_warmup: bool = False) -> float:
    if settings.lr_scheduler == "linear_warmup_decay":
        if settings.warmup_proportion == 0:
            return settings.learning_rate
        warmup = int(settings.warmup_proportion * last_step)
        return settings.learning_rate * linear_warmup_decay(step, warmup, last_step)
    if settings.warmup_steps == 0:
        return settings.learning_rate
    # A timed run or a fine-tuning may be mostly warm-up: it then runs through the curve faster.
    is_short = settings.max_minutes or (fits_warmup and last_step < 2 * settings.warmup_steps)
    allowed = max(1.0, settings.warmup_proportion * last_step)
    pace = max(1.0, settings.warmup_steps / allowed) if is_short else 1.0
    width = settings.model.hidden_size if settings.lr_scheduler == "noam_decay" else 1
    return settings.learning_rate * noam_decay(step * pace, settings.warmup_steps, width)


def noam_decay(step: float, warmup: int, width: int) -> float:
    return float(width**-0.5 * min(step**-0.5, step * warmup**-1.5))


def linear_warmup_decay(step: int, warmup: int, last_step: int) -> float:
    return step / warmup if step < warmup else 1 - step / last_step
