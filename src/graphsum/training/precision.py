"""Loss scaling, which keeps small float16 gradients from vanishing."""

from dataclasses import dataclass

from graphsum.settings.training import PrecisionSettings


@dataclass
class LossScale:
    value: float
    good_updates: float = 0
    overflows: float = 0

    def record(self, overflowed: bool, settings: PrecisionSettings) -> None:
        if not settings.use_dynamic_loss_scaling:
            return
        self.overflows = self.overflows + 1 if overflowed else 0
        self.good_updates = 0 if overflowed else self.good_updates + 1
        if self.overflows >= settings.decr_every_n_nan_or_inf:
            self.value, self.overflows = max(1.0, self.value * settings.decr_ratio), 0
        if self.good_updates >= settings.incr_every_n_steps:
            self.value, self.good_updates = self.value * settings.incr_ratio, 0
