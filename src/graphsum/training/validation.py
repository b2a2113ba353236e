"""The loss on held-out examples."""

import paddle

from graphsum.models import SummaryModel
from graphsum.settings.combined import Recipe
from graphsum.training.job import Split
from graphsum.training.plan import cut_batches
from graphsum.training.team import Team
from graphsum.training.updater import load_passes


def mean_loss(model: SummaryModel, split: Split, settings: Recipe, team: Team) -> float:
    """For each target token, without dropout. The workers share the batches."""
    model.eval()
    lengths = split.target_lengths
    by_length = split.indices[lengths[split.indices].argsort(kind="stable")]
    batches = list(cut_batches(by_length, lengths, settings))[team.rank :: team.size]
    with paddle.no_grad():
        total = sum(
            float(model.loss(*tensors))
            for batch in batches
            for tensors in load_passes(model, split, batch, settings, team.on_gpu)
        )
    return team.sum([total])[0] / int((lengths[split.indices] - 1).sum())
