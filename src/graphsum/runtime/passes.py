"""A batch as forward passes that fit in memory."""

import math
from collections.abc import Iterator, Sequence

import paddle
from paddle import Tensor

from graphsum.data.batching import Array, SourceBatch, TargetBatch, batch_targets
from graphsum.data.example import Example
from graphsum.data.splits import Split
from graphsum.models.contract import SummaryModel
from graphsum.recipes.settings import Recipe

CPU_PASS = 3000 * 256 * 16  # tokens x width x layers


def cut_passes(examples: Sequence[Example], settings: Recipe, on_gpu: bool) -> list[list[Example]]:
    """A batch as passes of bounded size. Like lengths go together, which saves padding too."""
    default = math.inf if on_gpu else CPU_PASS / settings.model.summed_widths()
    limit = settings.max_pass_tokens or default
    passes: list[list[Example]] = []
    room = 0.0
    for example in sorted(examples, key=lambda example: len(example.target)):
        paragraphs = example.paragraphs[: settings.max_para_num]
        tokens = sum(min(len(ids), settings.max_para_len) for ids in paragraphs)
        tokens += min(len(example.target), settings.max_tgt_len)
        if tokens > room:
            passes.append([])
            room = limit
        passes[-1].append(example)
        room -= tokens
    return passes


def load_passes(
    model: SummaryModel, split: Split, batch: Array, settings: Recipe, on_gpu: bool
) -> Iterator[tuple[SourceBatch[Tensor], TargetBatch[Tensor]]]:
    for examples in cut_passes([split.dataset[i] for i in batch.tolist()], settings, on_gpu):
        source, target = model.read(examples), batch_targets(examples, settings)
        yield source.map(paddle.to_tensor), target.map(paddle.to_tensor)
