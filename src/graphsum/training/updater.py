"""One optimizer update: a static graph run over this worker's share of the batches."""

import math
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import paddle
from paddle import Tensor

from graphsum.data.batching import SourceBatch, TargetBatch
from graphsum.data.splits import Split
from graphsum.models.contract import SummaryModel
from graphsum.models.passes import Pass, PassRunner
from graphsum.runtime.workers import ProcessGroup
from graphsum.settings.job import Settings
from graphsum.training.optimizer import Optimizer
from graphsum.training.plan import Update
from graphsum.training.precision import LossScaler, autocast, compute_dtype
from graphsum.training.static import static_loss


class UpdateResult(NamedTuple):
    losses: dict[str, float]  # by name, summed over the tokens of all workers
    tokens: int
    gradient_norm: float  # before clipping
    finite: bool
    stop: bool  # some worker was asked to

    @property
    def loss(self) -> float:
        return sum(self.losses.values())


class Updater:
    def __init__(
        self, model: SummaryModel, split: Split, settings: Settings, group: ProcessGroup
    ) -> None:
        self._model, self.split, self.settings, self.group = model, split, settings, group
        self.optimizer = Optimizer(model, settings)
        self.dtype = compute_dtype(settings, group.on_gpu)
        self.scaler = LossScaler(settings, self.dtype == "float16")
        self.passes = PassRunner(model, settings)
        [sample] = self.passes.load(split.dataset, [split.indices[:1]])
        model.train()
        self._objective = static_loss(model, *sample.tensors())
        self._network = group.distribute(self._objective)
        self._names: list[str] = []  # of the losses
        self._loader = ThreadPoolExecutor(1)
        self._prefetched: tuple[Update, Future[list[Pass]]] | None = None
        self.passes.fit_to_memory(self.backpropagate)
        self.optimizer.clear()

    def __call__(
        self,
        update: Update,
        step: int,
        rates: Mapping[str, float],
        stop: bool = False,
        upcoming: Update | None = None,
    ) -> UpdateResult:
        """The batches of the `upcoming` update are loaded meanwhile."""
        tokens = sum(int((self.split.target_lengths[batch] - 1).sum()) for batch in update)
        weight = self.group.world_size / tokens  # the workers' gradients are averaged

        def start_again() -> None:
            self.optimizer.clear()
            self._seed(step)

        self._seed(step)
        compute = partial(self.backpropagate, weight=weight, upcoming=upcoming)
        losses = self.passes.total(self._take(update), compute, start_again)
        self.group.average_gradients(self.optimizer.parameters())
        norm = self.optimizer.step(rates, self.scaler)
        # A worker that has had no batch knows no names, and its total is one zero.
        names = self._names = self._names or self.group.all_gather(self._objective.names)[0]
        each = losses.expand([len(names)]).unbind()
        *totals, norms, stops = self.group.all_sum([*each, norm, float(stop)])
        # In float16 an overflow only skips the update.
        finite = math.isfinite(sum(totals)) and (self.scaler.is_enable() or math.isfinite(norms))
        by_name = dict(zip(names, totals, strict=True))
        return UpdateResult(by_name, tokens, norms / self.group.world_size, finite, stops > 0)

    def backpropagate(
        self,
        source: SourceBatch[Tensor],
        target: TargetBatch[Tensor],
        weight: float = 1.0,
        upcoming: Update | None = None,
    ) -> Tensor:
        """Add the gradient of `weight` times the losses of one pass, and return them."""
        if not self._model.training:  # after a validation
            self._network.train()
        with autocast(self.dtype):
            losses = self._network(source.values(), target.values())
        # Only now that the device has work, since the loader competes for Python's lock.
        if upcoming is not None and self._prefetched is None:
            self._prefetched = upcoming, self._loader.submit(self._load, upcoming)
        self.scaler.scale(losses.sum() * weight).backward()
        return losses.detach()

    def _seed(self, step: int) -> None:
        """Dropout depends on the update alone, so a resumed run needs no generator state."""
        seeds = np.random.SeedSequence([self.settings.random_seed, step, self.group.rank])
        paddle.seed(int(seeds.generate_state(1)[0] >> 1))

    def _take(self, update: Update) -> list[Pass]:
        prefetched, self._prefetched = self._prefetched, None
        return (
            prefetched[1].result() if prefetched and prefetched[0] is update else self._load(update)
        )

    def _load(self, update: Update) -> list[Pass]:
        share = update[self.group.rank :: self.group.world_size]
        return self.passes.load(self.split.dataset, share)
