"""The loss as one static graph."""

import paddle
from paddle import Tensor, nn
from paddle.static import InputSpec

from graphsum.data.batching import SourceBatch, TargetBatch
from graphsum.models.contract import SummaryModel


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
