"""The loss as one static graph."""

from paddle import Tensor, nn
from paddle.static import InputSpec

from graphsum.data.batching import SourceBatch, TargetBatch
from graphsum.models.contract import SummaryModel
from graphsum.runtime.static import static_graph


class _Objective(nn.Layer):
    """The loss as a function of plain lists, which is what `to_static` can describe."""

    def __init__(self, model: SummaryModel, sample: SourceBatch[Tensor]) -> None:
        super().__init__()
        self.model, self.sample = model, sample

    def forward(self, source: list[Tensor], target: list[Tensor]) -> Tensor:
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
    return static_graph(objective, shapes)
