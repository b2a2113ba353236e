"""What a checkpoint offers, whoever wrote it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from graphsum.data.batching import Array
from graphsum.errors import UserError
from graphsum.settings.model import Architecture
from graphsum.text import Tokenizer

Shapes = Mapping[str, tuple[int, ...]]

# Adam's state for a parameter NAME is NAME.moment1 and so on.
ADAM_SLOTS = ("moment1", "moment2", "beta1_pow", "beta2_pow")


@dataclass
class Progress:
    """How far a run has come. With the weights and Adam's state, it is enough to resume."""

    step: int = 0
    first_step: int = 0  # that of init_checkpoint
    epoch: int = 0
    updates_in_epoch: int = 0
    seconds: float = 0.0
    best_step: int | None = None
    best_loss: float | None = None
    unlogged_loss: float = 0.0
    unlogged_tokens: int = 0
    loss_scale: dict[str, float] | None = None
    data_fingerprint: str | None = None


class Checkpoint(ABC):
    folder: Path
    settings: dict[str, Any]  # all that it knows of them
    vocab_path: Path | None

    @abstractmethod
    def weights(self, shapes: Shapes) -> dict[str, Array]:
        """Exactly the tensors of `shapes`, or a `UserError`."""

    @abstractmethod
    def adam_state(self, shapes: Shapes) -> dict[str, Array]:
        """Likewise, for the names that `ADAM_SLOTS` describes."""

    @abstractmethod
    def updates_done(self) -> int: ...

    @abstractmethod
    def check_vocabulary(self, tokenizer: Tokenizer) -> None: ...

    def architecture(self) -> dict[str, Any]:
        return {k: v for k, v in self.settings.items() if k in Architecture.model_fields}

    def check_architecture(self, wanted: Architecture) -> None:
        for name, value in self.architecture().items():
            if value != getattr(wanted, name):
                raise UserError(
                    f"{name} is set to {getattr(wanted, name)}, but {self.folder} has "
                    f"{value}; set it to that, or leave it out"
                )


def checked(tensor: Array, shape: tuple[int, ...], place: object) -> Array:
    if tensor.shape != shape or tensor.dtype != np.float32:
        raise UserError(
            f"{place} is {tensor.dtype} of shape {list(tensor.shape)}, but the model needs float32 "
            f"of shape {list(shape)}; restore the checkpoint from its source"
        )
    if not np.isfinite(tensor).all():
        raise UserError(f"{place} holds values that are not finite; use an earlier checkpoint")
    return tensor
