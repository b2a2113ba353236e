"""How a model is trained."""

import math
from typing import Annotated, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from graphsum.settings.base import Binding, Flag, Fraction, Group

VALIDATIONS = 4  # of a short run
SHORTEST_VALIDATION_INTERVAL = 5  # updates, unless the user asks for less


class OptimizerSettings(Group):
    """Optimizer."""

    optimizer: Annotated[Literal["adam", "adamax", "adagrad"], Binding.OPTIMIZER] = "adam"
    """Only adam has weight decay."""
    learning_rate: PositiveFloat = 2.0
    """Scale of the schedule."""
    lr_scheduler: Literal["noam_decay", "inverse_sqrt", "linear_warmup_decay"] = "noam_decay"
    """The schedule."""
    warmup_steps: NonNegativeInt = 8000
    """Updates of warm-up under noam_decay and inverse_sqrt; 0 gives a constant rate."""
    pretrained_learning_rate: PositiveFloat = 0.002
    """Scale of the schedule for pretrained weights."""
    pretrained_warmup_steps: NonNegativeInt = 20_000
    """Their warmup_steps."""
    warmup_proportion: Fraction = 0.1
    """Share of the run that warms up under linear_warmup_decay; 0 gives a constant rate."""
    beta1: Fraction = 0.9
    """Adam's first decay."""
    beta2: Fraction = 0.998
    """Adam's second decay."""
    eps: PositiveFloat = 1e-9
    """Adam's epsilon."""
    weight_decay: NonNegativeFloat = 0.01
    """Decoupled weight decay."""
    grad_norm: PositiveFloat = 2.0
    """Global norm to which gradients are clipped."""

    def inactive(self) -> set[str]:
        by_choice = {
            "adamax": {"weight_decay"},
            "adagrad": {"weight_decay", "beta1", "beta2"},
            "linear_warmup_decay": {"warmup_steps", "pretrained_warmup_steps"},
        }
        choices = self.optimizer, self.lr_scheduler
        return super().inactive().union(*(by_choice.get(choice, ()) for choice in choices))


class PrecisionSettings(Group):
    """Mixed precision (GPU only)."""

    use_fp16: bool = False
    """Train in float16 where that is safe."""
    use_bf16: bool = False
    """Train in bfloat16, which needs no loss scale. It needs an A100 or a newer card."""
    use_dynamic_loss_scaling: bool = True
    """Adapt the loss scale to overflows."""
    init_loss_scaling: PositiveFloat = 12800.0
    """The first loss scale."""
    incr_every_n_steps: PositiveInt = 100
    """Updates without overflow before the scale grows."""
    decr_every_n_nan_or_inf: PositiveInt = 2
    """Overflows before the scale shrinks."""
    incr_ratio: float = Field(2.0, gt=1)
    """Factor by which the scale grows."""
    decr_ratio: float = Field(0.8, gt=0, lt=1)
    """Factor by which the scale shrinks."""

    def inactive(self) -> set[str]:
        scaling = PrecisionSettings.model_fields.keys() - {"use_fp16", "use_bf16"}
        return super().inactive() | (set() if self.use_fp16 else scaling)

    @model_validator(mode="after")
    def _check_precision(self) -> "PrecisionSettings":
        if self.use_fp16 and self.use_bf16:
            raise ValueError("use_fp16 and use_bf16 are both true; set one of them to false")
        return self


class BatchSettings(Group):
    """Batches."""

    batch_size: PositiveInt = 4096
    """Size of one worker's batch: examples times longest target, or examples."""
    in_tokens: bool = True
    """Whether batch_size counts target tokens."""
    accumulate_steps: PositiveInt = 1
    """Batches that each worker adds up for one update."""
    max_pass_tokens: PositiveInt | None = None
    """Split a batch into passes of this many source and target tokens, to bound memory.
    Default: what fits device_memory or the GPU; on the CPU, about 1 GB (3,000 at paper size)."""
    shuffle: bool = True
    """False keeps the order of the data."""
    sort_by_length: bool = True
    """Batch shuffled examples of like length. That saves padding, and with in_tokens puts more
    examples in a batch than the release did."""
    random_seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    """Seed of the first weights, the order of the data and dropout."""


class TrainingSettings(BatchSettings, OptimizerSettings, PrecisionSettings):
    """Length of the run, and what it records."""

    epoch: PositiveInt = 100
    """Passes over the data, when neither max_steps nor max_minutes is given."""
    max_steps: PositiveInt | None = None
    """The update at which training ends, counting those of init_checkpoint."""
    max_minutes: PositiveFloat | None = None
    """Time to train for. It is measured into a number of updates, which the schedule fits."""
    save_steps: PositiveInt = 1000
    """Updates between checkpoints."""
    keep_checkpoints: PositiveInt = 3
    """Latest checkpoints to keep. The best one is kept too."""
    validation_steps: PositiveInt = 1000
    """Updates between validations. Unless you give it, a short run validates after each quarter."""
    fit_validation_steps: Annotated[bool, Flag.HIDDEN] = False  # true if the user gave none
    max_dev_examples: PositiveInt | None = None
    """Validate on this many examples from the start of dev_set. Default: all."""
    select_by: Literal["loss", "rouge"] = "loss"
    """What makes a checkpoint the best. With rouge, each validation also decodes dev_set, and
    takes the mean of ROUGE-1, ROUGE-2 and ROUGE-Lsum."""
    patience: PositiveInt | None = None
    """Stop after this many validations in a row without a new best. Default: never."""
    skip_steps: PositiveInt = 100
    """Updates between lines of metrics.jsonl."""

    def validation_interval(self, updates: int) -> int:
        """For a run of that many updates."""
        if not self.fit_validation_steps:
            return self.validation_steps
        fitted = max(math.ceil(updates / VALIDATIONS), SHORTEST_VALIDATION_INTERVAL)
        return min(self.validation_steps, fitted)

    def inactive(self) -> set[str]:
        proportional = self.lr_scheduler == "linear_warmup_decay" or self.max_minutes
        return super().inactive() | (set() if proportional else {"warmup_proportion"})
