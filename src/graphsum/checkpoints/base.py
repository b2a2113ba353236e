"""What a checkpoint offers, whoever wrote it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from graphsum.data.batching import Array
from graphsum.runtime.errors import UserError
from graphsum.runtime.user_code import is_custom, short_name
from graphsum.settings.base import Binding
from graphsum.settings.job import Recipe
from graphsum.settings.systems import SYSTEMS, ModelSettings, own_fields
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
    best_loss: float | None = None  # at best_step
    best_rouge: float | None = None  # likewise, if ROUGE chose that step
    stale_validations: int = 0  # since best_step
    unlogged_loss: float = 0.0
    unlogged_losses: dict[str, float] = field(default_factory=dict)  # its parts, if it has several
    unlogged_tokens: int = 0
    loss_scale: dict[str, float] | None = None
    data_fingerprint: str | None = None
    batches_per_update: int | None = None
    validation: str | None = None  # the identity of what measured best_step
    fits_warmup: bool = False  # whether a short run shortens its warm-up


class Checkpoint(ABC):
    folder: Path
    settings: dict[str, Any]  # all that it knows of them
    vocab_path: Path | None
    inputs: Mapping[str, str] = MappingProxyType({})  # the identities of what it was made from

    @abstractmethod
    def identity(self) -> str:
        """Of its weights."""

    @abstractmethod
    def weights(self, shapes: Shapes) -> dict[str, Array]:
        """Exactly the tensors of `shapes`, or a `UserError`."""

    @abstractmethod
    def optimizer_state(self, shapes: Shapes) -> dict[str, Array]:
        """Likewise, for the names that `ADAM_SLOTS` describes."""

    @abstractmethod
    def updates_done(self) -> int: ...

    @abstractmethod
    def check_vocabulary(self, tokenizer: Tokenizer) -> None: ...

    def architecture(self) -> dict[str, Any]:
        """Its settings that cannot change. They never name a file of code."""
        stored = {"encoder": None} | self.settings
        name = stored.get("model_name")
        systems = SYSTEMS.values() if is_custom(name) else [SYSTEMS.get(str(name), ModelSettings)]
        fixed = ["encoder", *(key for system in systems for key in system.marked(Binding.WEIGHTS))]
        return {key: stored[key] for key in fixed if key in stored and not is_custom(stored[key])}

    def sizes(self) -> set[str]:
        """The settings in which it, and not a preset, has the say."""
        return self.architecture().keys() - {"model_name", "encoder"}

    def newer_settings(self) -> set[str]:
        """Those that did not exist when it was written. Their defaults keep it as it was."""
        return set()

    def check_architecture(self, wanted: ModelSettings) -> None:
        trained = short_name(str(self.settings.get("model_name", wanted.model_name)))
        pairs: dict[str, tuple[Any, Any]] = {"model_name": (trained, short_name(wanted.model_name))}
        for name, stored in self.architecture().items():
            pairs.setdefault(name, (stored, getattr(wanted, name, None)))
        for name, (stored, value) in pairs.items():
            if stored != value:
                raise UserError(
                    f"{name} is set to {value}, but {self.folder} has {stored}; "
                    "set it to that, or leave it out"
                )

    def changed(self, wanted: Recipe, binding: Binding) -> dict[str, tuple[Any, Any]]:
        """The stored and the wanted value of each setting of that kind that differs, and acts."""
        names = {*wanted.marked(binding), *wanted.model.marked(binding)} - wanted.inactive()
        if binding is Binding.COMPUTATION:  # any of a user's own may be of that kind
            names |= own_fields(type(wanted.model)).keys()
        values = wanted.flat()
        pairs = {name: (self.settings[name], values[name]) for name in names & self.settings.keys()}
        return {name: (old, new) for name, (old, new) in sorted(pairs.items()) if old != new}

    def check_training_state(self, wanted: Recipe) -> None:
        for name, (stored, value) in self.changed(wanted, Binding.OPTIMIZER).items():
            raise UserError(
                f"{name} is set to {value}, but the training state of {self.folder} is for "
                f"{stored}; leave it out, or start a new run from these weights with "
                "--init_pretraining_params"
            )


def check_names(stored: Set[str], wanted: Set[str], place: Path, remedy: str) -> None:
    if missing := wanted - stored:
        raise UserError(f"{place} lacks the tensor {min(missing)}; {remedy}")
    if extra := stored - wanted:
        raise UserError(f"{place} has a tensor {min(extra)} that the model lacks; {remedy}")


def checked(tensor: Array, shape: tuple[int, ...], place: object) -> Array:
    if tensor.shape != shape or tensor.dtype != np.float32:
        raise UserError(
            f"{place} is {tensor.dtype} of shape {list(tensor.shape)}, but the model needs float32 "
            f"of shape {list(shape)}; restore the checkpoint from its source"
        )
    if not np.isfinite(tensor).all():
        raise UserError(f"{place} holds values that are not finite; use an earlier checkpoint")
    return tensor
