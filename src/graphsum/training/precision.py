"""Mixed precision, and the loss scaling that keeps small float16 gradients from vanishing."""

import io
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from types import SimpleNamespace
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from graphsum.runtime.errors import UserError
from graphsum.settings.training import PrecisionSettings

# A checkpoint's names for the state, and Paddle's.
_KEYS = {"value": "scale", "good_updates": "incr_count", "overflows": "decr_count"}


def compute_dtype(settings: PrecisionSettings, on_gpu: bool) -> str:
    """The CPU computes in float32, whatever is asked."""
    if on_gpu and settings.use_bf16 and not paddle.amp.is_bfloat16_supported():
        raise UserError("use_bf16 needs an A100 or a newer card; give --use_fp16 true instead")
    wanted = "float16" if settings.use_fp16 else "bfloat16" if settings.use_bf16 else "float32"
    return wanted if on_gpu else "float32"


def autocast(dtype: Any) -> AbstractContextManager[Any]:
    return nullcontext() if dtype == "float32" else paddle.amp.auto_cast(dtype=dtype)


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

    def unscale_and_run(self, parameters: list[Tensor], update: Callable[[], None]) -> None:
        """Run `update` unless a gradient has overflowed, and adapt the scale."""
        # One stand-in for all the optimizers, so that an overflow skips them all.
        optimizer: Any = SimpleNamespace(_parameter_list=parameters, step=update)
        self.step(optimizer)
        if self.is_enable():
            # Paddle prints a scale that shrinks, and under NumPy 2.4 can print only a scalar.
            self._scale: Tensor = self._scale.reshape([])
            with redirect_stdout(io.StringIO()):
                self.update()

    def stored(self) -> dict[str, float] | None:
        state: Any = self.state_dict()
        return (
            {name: float(np.squeeze(state[key])) for name, key in _KEYS.items()} if state else None
        )

    def restore(self, stored: Mapping[str, float]) -> None:
        values: Any = {key: stored[name] for name, key in _KEYS.items()}
        self.load_state_dict(self.state_dict() | values | {"scale": [stored["value"]]})
