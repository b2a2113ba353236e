"""The weights that a network starts from."""

import math
from collections.abc import Iterable
from typing import Any

import paddle
from paddle import Tensor, nn

Initializer = nn.initializer.Initializer


class TruncatedNormal(nn.initializer.TruncatedNormal):
    """Cut at two deviations.

    Paddle 3 cuts at ±2 whatever the deviation, and Paddle 2 takes no bounds. Both cut a standard
    normal in the right place, so this draws one and scales it.
    """

    def __init__(self, std: float) -> None:
        super().__init__()
        self.std = std

    def forward(self, var: Tensor, block: Any = None) -> None:
        super().forward(var, block)
        with paddle.no_grad():
            var.scale_(self.std)


def truncated_normal(std: float | None) -> TruncatedNormal | None:
    """Without a deviation, Paddle's default, which is much faster to draw."""
    return None if std is None else TruncatedNormal(std)


def share_draws(matrices: Iterable[tuple[Tensor, Initializer | None]]) -> None:
    """Refill all new matrices of one distribution from the start of one sequence of draws.

    The release seeds every initializer alike, which has this effect: matrices of one shape and
    distribution begin equal. It learns faster from there than from independent draws.
    None stands for Xavier uniform. A matrix that is neither that nor a truncated normal is kept.
    """
    draws: dict[type, Tensor] = {}
    for weight, initializer in sorted(matrices, key=lambda pair: -math.prod(pair[0].shape)):
        if initializer is None:
            scale = math.sqrt(6 / sum(weight.shape))
        elif isinstance(initializer, TruncatedNormal):
            scale = initializer.std
        else:
            continue
        if type(initializer) not in draws:
            draws[type(initializer)] = weight.detach().flatten() / scale
        first = draws[type(initializer)][: math.prod(weight.shape)]
        weight.set_value(first.reshape(weight.shape) * scale)
