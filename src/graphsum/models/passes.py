"""Running a model over batches, in forward passes that fit in memory."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import paddle
from paddle import Tensor

from graphsum.data.batching import Array, SourceBatch, TargetBatch, batch_targets
from graphsum.data.dataset import Dataset
from graphsum.data.example import Example
from graphsum.data.splits import Split, cut_batches
from graphsum.models.contract import SummaryModel
from graphsum.runtime.console import log
from graphsum.runtime.errors import GraphSumError
from graphsum.runtime.memory import peak_of, spare_memory, unless_out_of_memory
from graphsum.runtime.workers import ProcessGroup
from graphsum.settings.data import InputSettings
from graphsum.settings.job import Recipe, Settings
from graphsum.text import Tokenizer

CPU_PASS = 3000 * 256 * 16  # tokens x summed widths: under 1 GB with the fused kernels
SENTENCE = 25  # ids, in the target of `largest_example`

Computation = Callable[[SourceBatch[Tensor], TargetBatch[Tensor]], Tensor]


class Pass(NamedTuple):
    """Still on the host, so that it can be made while the device is busy."""

    examples: Sequence[Example]
    source: SourceBatch[Array]
    target: TargetBatch[Array]

    def tensors(self) -> tuple[SourceBatch[Tensor], TargetBatch[Tensor]]:
        return self.source.map(paddle.to_tensor), self.target.map(paddle.to_tensor)


class PassRunner:
    """Cuts a batch into passes, and sums a computation over them."""

    def __init__(self, model: SummaryModel, settings: Settings) -> None:
        self._model, self._settings = model, settings
        by_memory = settings.device_memory or paddle.get_device() != "cpu"
        default = math.inf if by_memory else CPU_PASS / settings.model.summed_widths()
        self.max_tokens = settings.max_pass_tokens or default
        self.max_examples = math.inf

    def fit_to_memory(self, compute: Computation) -> None:
        """Measure `compute` on the largest example, and allow as many of those as fit."""
        spare = spare_memory(self._settings.device_memory)
        if spare is None or self._settings.max_pass_tokens:
            return
        [largest] = self.cut([largest_example(self._settings, self._model.tokenizer)])
        measure = partial(peak_of, partial(self._run, compute, largest))
        # Twice, since the first run builds the graph, and its peak lacks the new gradients.
        cost = unless_out_of_memory(lambda: max(measure(), measure()))
        self.max_examples = max(1, int(spare / cost)) if cost else 1

    def load(self, dataset: Dataset, batches: Iterable[Array]) -> list[Pass]:
        return [
            each for batch in batches for each in self.cut([dataset[i] for i in batch.tolist()])
        ]

    def cut(self, examples: Sequence[Example]) -> list[Pass]:
        """Like lengths go together, which saves padding."""
        settings, groups, room = self._settings, list[list[Example]](), 0.0
        for example in sorted(examples, key=lambda example: len(example.target)):
            paragraphs = example.paragraphs[: settings.max_para_num]
            tokens = sum(min(len(ids), settings.max_para_len) for ids in paragraphs)
            tokens += min(len(example.target), settings.max_tgt_len)
            if tokens > room or len(groups[-1]) >= self.max_examples:
                groups.append([])
                room = self.max_tokens
            groups[-1].append(example)
            room -= tokens
        return [Pass(g, self._model.read(g), batch_targets(g, settings)) for g in groups]

    def total(
        self, passes: Sequence[Pass], compute: Computation, undo: Callable[[], None] = lambda: None
    ) -> Tensor:
        """The sum of `compute`. If memory runs out: `undo`, and all again in smaller passes."""
        total = paddle.zeros([])
        for current in passes:
            value = unless_out_of_memory(partial(self._run, compute, current))
            if value is None:
                self._shrink(current)
                undo()
                smaller = [part for whole in passes for part in self.cut(whole.examples)]
                return self.total(smaller, compute, undo)
            total += value
        return total

    def _run(self, compute: Computation, current: Pass) -> Tensor:
        return compute(*current.tensors())

    def _shrink(self, failed: Pass) -> None:
        if len(failed.examples) == 1:
            cheaper = "--use_fp16 true" + " or --recompute true" * bool(self._settings.encoder)
            raise GraphSumError(
                f"cluster {failed.examples[0].id} alone does not fit in the device's memory; lower "
                f"--max_para_num, --max_para_len or --max_tgt_len, or give {cheaper}"
            )
        self.max_examples = min(self.max_examples, 2 * len(failed.examples) // 3)
        log.warning(f"out of memory; going on in passes of at most {self.max_examples} clusters")


def largest_example(settings: InputSettings, tokenizer: Tokenizer) -> Example:
    """One that fills every limit. Its ids mean nothing."""
    count, word = settings.max_para_num, tokenizer.size - 1
    target = np.full(settings.max_tgt_len, word, np.int32)
    if tokenizer.break_id >= 0:
        target[::SENTENCE] = tokenizer.break_id
    target[[0, -1]] = tokenizer.start_id, tokenizer.end_id
    paragraphs = [np.full(settings.max_para_len, word, np.int32)] * count
    graphs = dict.fromkeys(settings.graph_kinds, np.eye(count, dtype=np.float32))
    return Example("", paragraphs, graphs, target)


def mean_loss(
    model: SummaryModel, split: Split, settings: Recipe, group: ProcessGroup, passes: PassRunner
) -> float:
    """The main loss for each target token, without dropout. The workers share the batches."""
    model.eval()
    lengths = split.target_lengths
    by_length = split.indices[lengths[split.indices].argsort(kind="stable")]
    batches = list(cut_batches(by_length, lengths, settings))[group.rank :: group.world_size]
    with paddle.no_grad():
        total = sum(
            float(passes.total(passes.load(split.dataset, [batch]), model.main_loss))
            for batch in batches
        )
    return group.all_sum([total])[0] / int((lengths[split.indices] - 1).sum())
