"""One optimizer update: a static graph run over this worker's share of the batches."""

import math
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.static import InputSpec

from graphsum.data.batching import Array, Source, Target, batch_targets
from graphsum.models import SummaryModel
from graphsum.settings.combined import Recipe
from graphsum.training.job import Split
from graphsum.training.optimizer import Optimizer
from graphsum.training.plan import Update, cut_passes
from graphsum.training.precision import LossScale
from graphsum.training.team import Team


class Outcome(NamedTuple):
    loss: float  # summed over the tokens of all workers
    tokens: int
    finite: bool
    stop: bool  # some worker was asked to


class _Objective(nn.Layer):
    """The loss as a function of plain lists, which is what `to_static` can describe."""

    def __init__(self, model: SummaryModel, sample: Source[Tensor]) -> None:
        super().__init__()
        self.model, self.sample = model, sample

    def forward(self, source: list[Tensor], target: list[Tensor]) -> Tensor:
        return self._loss(source, target)

    # Models never branch on a tensor, so tracing is enough: Paddle need not rewrite their source.
    @paddle.jit.not_to_static
    def _loss(self, source: list[Tensor], target: list[Tensor]) -> Tensor:
        values = iter(source)
        return self.model.loss(self.sample.map(lambda _: next(values)), Target(*target))


def static_loss(model: SummaryModel, source: Source[Tensor], target: Target[Tensor]) -> nn.Layer:
    """One program for batches of any size. It takes the `values()` of a source and a target."""
    objective = _Objective(model, source)
    if not model.traceable:
        return objective
    shapes = [
        [InputSpec([None] * tensor.ndim, tensor.dtype) for tensor in part.values()]
        for part in (source, target)
    ]
    return paddle.jit.to_static(objective, shapes, backend=None, full_graph=True)


def load_passes(
    model: SummaryModel, split: Split, batch: Array, settings: Recipe, on_gpu: bool
) -> Iterator[tuple[Source[Tensor], Target[Tensor]]]:
    for examples in cut_passes([split.dataset[i] for i in batch.tolist()], settings, on_gpu):
        source, target = model.read(examples), batch_targets(examples, settings)
        yield source.map(paddle.to_tensor), target.map(paddle.to_tensor)


class Updater:
    def __init__(self, model: SummaryModel, split: Split, settings: Recipe, team: Team) -> None:
        self.model, self.split, self.settings, self.team = model, split, settings, team
        self.optimizer = Optimizer(model, settings)
        self.mixed = settings.use_fp16 and team.on_gpu
        self.loss_scale = LossScale(settings.init_loss_scaling if self.mixed else 1.0)
        (sample,) = load_passes(model, split, split.indices[:1], settings, team.on_gpu)
        self._network = team.distribute(static_loss(model, *sample))

    def __call__(
        self, update: Update, step: int, rates: Mapping[str, float], stop: bool = False
    ) -> Outcome:
        # Dropout depends on the update alone, so a resumed run needs no generator state.
        seeds = np.random.SeedSequence([self.settings.random_seed, step, self.team.rank])
        paddle.seed(int(seeds.generate_state(1)[0] >> 1))
        tokens = sum(int((self.split.target_lengths[batch] - 1).sum()) for batch in update)
        loss = self._accumulate(update, tokens)
        norm = self.optimizer.gradient_norm()
        # Only mixed precision, where an overflow skips the update, must wait for the device here.
        if self.mixed and not math.isfinite(float(norm)):
            self.optimizer.clear()
        else:
            self.optimizer.step(rates, norm, self.loss_scale.value)

        total, total_norm, stops = self.team.sum([loss, norm, float(stop)])
        overflowed = not math.isfinite(total_norm)
        if self.mixed:
            self.loss_scale.record(overflowed, self.settings)
        finite = math.isfinite(total) and (self.mixed or not overflowed)
        return Outcome(total, tokens, finite, stops > 0)

    def _accumulate(self, update: Update, tokens: int) -> Tensor:
        """Leave the gradient of the mean loss over all `tokens` in every worker."""
        self._network.train()
        own = update[self.team.rank :: self.team.size]
        # A worker without a batch must still join the exchange: it runs one at no weight.
        batches, share = (own, 1.0) if own else ([update[0][:1]], 0.0)
        weight = share * self.loss_scale.value * self.team.size / tokens  # fleet averages
        total = paddle.zeros([])
        passes = [
            tensors
            for batch in batches
            for tensors in load_passes(
                self.model, self.split, batch, self.settings, self.team.on_gpu
            )
        ]
        for count, (source, target) in enumerate(passes, 1):
            hold_back = self.team.size > 1 and count < len(passes)
            with self._network.no_sync() if hold_back else nullcontext():
                with paddle.amp.auto_cast(enable=self.mixed):
                    loss = self._network(source.values(), target.values())
                (loss * weight).backward()
            total += loss.detach() * share
        return total
