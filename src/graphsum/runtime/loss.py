"""The loss on held-out examples."""

import paddle

from graphsum.data.splits import Split, cut_batches
from graphsum.models.contract import SummaryModel
from graphsum.recipes.settings import Recipe
from graphsum.runtime.passes import PassRunner
from graphsum.runtime.workers import ProcessGroup


def mean_loss(
    model: SummaryModel, split: Split, settings: Recipe, group: ProcessGroup, passes: PassRunner
) -> float:
    """For each target token, without dropout. The workers share the batches."""
    model.eval()
    lengths = split.target_lengths
    by_length = split.indices[lengths[split.indices].argsort(kind="stable")]
    batches = list(cut_batches(by_length, lengths, settings))[group.rank :: group.world_size]
    with paddle.no_grad():
        total = sum(
            float(passes.total(passes.load(split.dataset, [batch]), model.loss))
            for batch in batches
        )
    return group.all_sum([total])[0] / int((lengths[split.indices] - 1).sum())
