"""One optimizer update: a static graph run over this worker's share of the batches."""

import math
from collections.abc import Mapping
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.static import InputSpec

from graphsum.data.batching import SourceBatch, TargetBatch
from graphsum.data.splits import Split
from graphsum.models.contract import SummaryModel
from graphsum.recipes.settings import Recipe
from graphsum.runtime.passes import load_passes
from graphsum.runtime.workers import ProcessGroup
from graphsum.training.optimizer import Optimizer
from graphsum.training.plan import Update
from graphsum.training.precision import LossScaler


class UpdateResult(NamedTuple):
    loss: float  # summed over the tokens of all workers
    tokens: int
    finite: bool
    stop: bool  # some worker was asked to


class _Objective(nn.Layer):
    """The loss as a function of plain lists, which is what `to_static` can describe."""

    def __init__(self, model: SummaryModel, sample: SourceBatch[Tensor]) -> None:
        super().__init__()
        self.model, self.sample = model, sample

    def forward(self, source: list[Tensor], target: list[Tensor]) -> Tensor:
        return self._loss(source, target)

    # Models never branch on a tensor, so tracing is enough: Paddle need not rewrite their source.
    @paddle.jit.not_to_static
    def _loss(self, source: list[Tensor], target: list[Tensor]) -> Tensor:
        values = iter(source)
        return self.model.loss(self.sample.map(lambda _: next(values)), TargetBatch(*target))


def static_loss(
    model: SummaryModel, source: SourceBatch[Tensor], target: TargetBatch[Tensor]
) -> nn.Layer:
    """One program for batches of any size. It takes the `values()` of a source and a target."""
    objective = _Objective(model, source)
    if not model.traceable:
        return objective
    shapes = [
        [InputSpec([None] * tensor.ndim, tensor.dtype) for tensor in part.values()]
        for part in (source, target)
    ]
    return paddle.jit.to_static(objective, shapes, backend=None, full_graph=True)


class Updater:
    def __init__(
        self, model: SummaryModel, split: Split, settings: Recipe, group: ProcessGroup
    ) -> None:
        self.model, self.split, self.settings, self.group = model, split, settings, group
        self.optimizer = Optimizer(model, settings)
        self.mixed = settings.use_fp16 and group.on_gpu
        self.scaler = LossScaler(settings, self.mixed)
        (sample,) = load_passes(model, split, split.indices[:1], settings, group.on_gpu)
        self._network = group.distribute(static_loss(model, *sample))

    def __call__(
        self, update: Update, step: int, rates: Mapping[str, float], stop: bool = False
    ) -> UpdateResult:
        # Dropout depends on the update alone, so a resumed run needs no generator state.
        seeds = np.random.SeedSequence([self.settings.random_seed, step, self.group.rank])
        paddle.seed(int(seeds.generate_state(1)[0] >> 1))
        tokens = sum(int((self.split.target_lengths[batch] - 1).sum()) for batch in update)
        loss = self._accumulate(update, tokens)
        norm = self.optimizer.step(rates, self.scaler)
        total, total_norm, stops = self.group.all_sum([loss, norm, float(stop)])
        # In mixed precision an overflow only skips the update.
        finite = math.isfinite(total) and (self.mixed or math.isfinite(total_norm))
        return UpdateResult(total, tokens, finite, stops > 0)

    def _accumulate(self, update: Update, tokens: int) -> Tensor:
        """Leave the gradient of the mean loss over all `tokens` in every worker."""
        self._network.train()
        mine = update[self.group.rank :: self.group.world_size]
        # A worker without a batch must still join the exchange: it runs one at no weight.
        batches, share = (mine, 1.0) if mine else ([update[0][:1]], 0.0)
        weight = share * self.group.world_size / tokens  # fleet averages
        total = paddle.zeros([])
        passes = [
            tensors
            for batch in batches
            for tensors in load_passes(
                self.model, self.split, batch, self.settings, self.group.on_gpu
            )
        ]
        for count, (source, target) in enumerate(passes, 1):
            hold_back = self.group.world_size > 1 and count < len(passes)
            with self._network.no_sync() if hold_back else nullcontext():
                with paddle.amp.auto_cast(enable=self.mixed):
                    loss = self._network(source.values(), target.values())
                self.scaler.scale(loss * weight).backward()
            total += loss.detach() * share
        return total
