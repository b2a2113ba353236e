"""The optimizers, with clipping. Their state goes by the layers' names."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import paddle
from paddle import Tensor

from graphsum.checkpoints.base import ADAM_SLOTS
from graphsum.data.batching import Array
from graphsum.models.contract import SummaryModel
from graphsum.settings.training import OptimizerSettings
from graphsum.training.precision import LossScaler

_SLOTS = {"adam": ADAM_SLOTS, "adamax": ("moment", "inf_norm", "beta1_pow"), "adagrad": ("moment",)}


def _paddle_optimizer(
    parameters: list[Tensor], decaying: set[str], settings: OptimizerSettings
) -> paddle.optimizer.Optimizer:
    if settings.optimizer == "adagrad":
        return paddle.optimizer.Adagrad(0.0, settings.eps, parameters)
    constants = 0.0, settings.beta1, settings.beta2, settings.eps
    if settings.optimizer == "adamax":
        return paddle.optimizer.Adamax(*constants, parameters)
    return paddle.optimizer.AdamW(
        *constants, parameters, settings.weight_decay, apply_decay_param_fun=decaying.__contains__
    )


class Optimizer:
    def __init__(self, model: SummaryModel, settings: OptimizerSettings) -> None:
        self._settings = settings
        self._parameters = {k: v for k, v in model.named_parameters() if not v.stop_gradient}
        pretrained, undecayed = model.pretrained_parameters(), model.undecayed_parameters()
        decaying = {v.name for k, v in self._parameters.items() if k not in undecayed}
        groups = defaultdict(list)  # by the schedule that they follow
        for name, parameter in self._parameters.items():
            groups["pretrained" if name in pretrained else "main"].append(parameter)
        self._groups = {
            group: _paddle_optimizer(parameters, decaying, settings)
            for group, parameters in groups.items()
        }
        self._slots = self._create_slots()
        self.reset()

    def step(self, rates: Mapping[str, float], scaler: LossScaler) -> Tensor:
        """Update each group at its rate, and clear. Returns the gradients' norm before clipping."""
        norm = paddle.full([], math.inf)  # if the scaler finds an overflow, and skips the update

        def clip_and_update() -> None:
            nonlocal norm
            norm = self._clip()
            for group, optimizer in self._groups.items():
                optimizer.set_lr(rates[group])
                optimizer.step()

        scaler.unscale_and_run(self.parameters(), clip_and_update)
        self.clear()
        return norm

    def parameters(self) -> list[Tensor]:
        return list(self._parameters.values())

    def clear(self) -> None:
        for optimizer in self._groups.values():
            optimizer.clear_grad()

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: tuple(slot.shape) for name, slot in self._slots.items()}

    def state(self) -> dict[str, Array]:
        return {name: np.array(slot) for name, slot in self._slots.items()}

    def load(self, state: Mapping[str, Array]) -> None:
        for name, slot in self._slots.items():
            slot.set_value(state[name])

    def reset(self) -> None:
        first = {"beta1_pow": self._settings.beta1, "beta2_pow": self._settings.beta2}
        first["moment"] = 0.1 * (self._settings.optimizer == "adagrad")  # as in See et al.
        for name, slot in self._slots.items():
            slot.set_value(np.full(slot.shape, first.get(name.rpartition(".")[2], 0), np.float32))

    @paddle.no_grad()
    def _clip(self) -> Tensor:
        found = (parameter.grad for parameter in self._parameters.values())
        gradients = [gradient for gradient in found if gradient is not None]
        norm = paddle.add_n([gradient.square().sum() for gradient in gradients]).sqrt()
        factor = self._settings.grad_norm / paddle.clip(norm, min=self._settings.grad_norm)
        for gradient in gradients:
            gradient.multiply_(factor)
        return norm

    def _create_slots(self) -> dict[str, Tensor]:
        """Paddle makes the tensors at its first step, so take one that changes nothing."""
        for parameter in self._parameters.values():
            (parameter.sum() * 0).backward()
        generated = {}
        for optimizer in self._groups.values():
            optimizer.step()
            for key, tensor in optimizer.state_dict().items():
                generated[key.rpartition("_")[0].removesuffix("_acc")] = tensor
        self.clear()
        return {
            f"{name}.{slot}": generated[f"{parameter.name}_{slot}"]
            for name, parameter in self._parameters.items()
            for slot in _SLOTS[self._settings.optimizer]
        }
