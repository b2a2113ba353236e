"""Loss scaling, which keeps small float16 gradients from vanishing."""

import io
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any

import numpy as np
import paddle

from graphsum.settings.training import PrecisionSettings

# A checkpoint's names for the state, and Paddle's.
_KEYS = {"value": "scale", "good_updates": "incr_count", "overflows": "decr_count"}


class LossScaler(paddle.amp.GradScaler):
    """Paddle's scaler under our settings, with the state that checkpoints store."""

    def __init__(self, settings: PrecisionSettings, enable: bool) -> None:
        super().__init__(
            enable,
            settings.init_loss_scaling,
            settings.incr_ratio,
            settings.decr_ratio,
            settings.incr_every_n_steps,
            settings.decr_every_n_nan_or_inf,
            settings.use_dynamic_loss_scaling,
        )

    def update(self) -> None:
        with redirect_stdout(io.StringIO()):  # it prints whenever the scale shrinks
            super().update()

    def stored(self) -> dict[str, float] | None:
        state: Any = self.state_dict()
        return (
            {name: float(np.squeeze(state[key])) for name, key in _KEYS.items()} if state else None
        )

    def restore(self, stored: Mapping[str, float]) -> None:
        values: Any = {key: stored[name] for name, key in _KEYS.items()}
        self.load_state_dict(self.state_dict() | values | {"scale": [stored["value"]]})
