"""The losses as one static graph."""

import paddle
from paddle import Tensor, nn
from paddle.static import InputSpec

from graphsum.data.batching import SourceBatch, TargetBatch
from graphsum.models.contract import SummaryModel
from graphsum.runtime.static import static_graph


class _Objective(nn.Layer):
    """The losses as a function of plain lists, which is what `to_static` can describe."""

    def __init__(self, model: SummaryModel, sample: SourceBatch[Tensor]) -> None:
        super().__init__()
        self.model, self.sample = model, sample
        self.names: list[str] = []  # of the losses, once it has run

    def forward(self, source: list[Tensor], target: list[Tensor]) -> Tensor:
        values = iter(source)
        losses = self.model.losses(self.sample.map(lambda _: next(values)), TargetBatch(*target))
        self.names = list(losses)
        return paddle.stack([loss.astype("float32").sum() for loss in losses.values()])


def static_loss(
    model: SummaryModel, source: SourceBatch[Tensor], target: TargetBatch[Tensor]
) -> nn.Layer:
    """One program for batches of any size, from the `values()` of a source and a target.

    It gives a vector of the losses that its `names` lists.
    """
    objective = _Objective(model, source)
    if not model.traceable:
        return objective
    shapes = [
        [InputSpec([None] * tensor.ndim, tensor.dtype) for tensor in part.values()]
        for part in (source, target)
    ]
    return static_graph(objective, shapes)
