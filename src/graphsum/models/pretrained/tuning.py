"""Two ways to make fine-tuning cheaper."""

from collections.abc import Iterable
from typing import Any

import paddle
from paddle import nn


def freeze(layers: Iterable[nn.Layer]) -> None:
    for layer in layers:
        for parameter in layer.parameters():
            parameter.stop_gradient = True


def run_layer(layer: nn.Layer, recompute: bool, *inputs: Any) -> Any:
    """With `recompute`, its activations are made again for the backward pass, and not kept."""
    if not (recompute and paddle.is_grad_enabled()):
        return layer(*inputs)
    from paddle.distributed.fleet.utils import recompute as recomputed

    return recomputed(layer, *inputs, use_reentrant=False)
