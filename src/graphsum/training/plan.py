"""Which examples make each update. Every worker computes the same plan from the seed."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from graphsum.data.batching import Array
from graphsum.data.example import Example
from graphsum.settings.combined import Recipe
from graphsum.settings.training import BatchSettings

# Examples sorted by length together. Fixed, so that the order does not depend on the batch size.
POOL = 4096
CPU_PASS = 3000 * 256 * 16  # tokens x width x layers

Update = list[Array]  # its batches, as indices of examples


def plan_epoch(
    indices: Array, lengths: Array, settings: BatchSettings, workers: int, epoch: int
) -> list[Update]:
    """Every example once. One update of the epoch may have too few batches to go round."""
    random = np.random.default_rng([settings.random_seed, epoch])
    if settings.shuffle:
        indices = random.permutation(indices)
        indices = indices[np.lexsort((lengths[indices], np.arange(len(indices)) // POOL))]
    batches = list(cut_batches(indices, lengths, settings))
    size = workers * settings.accumulate_steps
    updates = [batches[start : start + size] for start in range(0, len(batches), size)]
    return [updates[i] for i in random.permutation(len(updates))] if settings.shuffle else updates


def cut_passes(examples: Sequence[Example], settings: Recipe, on_gpu: bool) -> list[list[Example]]:
    """A batch as passes of bounded size. Like lengths go together, which saves padding too."""
    layers = settings.enc_word_layers + settings.enc_graph_layers + settings.dec_graph_layers
    cost = settings.hidden_size * layers
    if settings.encoder:
        config = settings.pretrained()
        cost += config.width * (config.layers + config.decoder_layers)
    default = math.inf if on_gpu else CPU_PASS / cost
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


def cut_batches(indices: Array, lengths: Array, settings: BatchSettings) -> Iterator[Array]:
    """A batch grows while examples times longest target fits, and holds at least one."""
    start = longest = 0
    for end, length in enumerate(lengths[indices].tolist()):
        cost = length if settings.in_tokens else 1
        if end > start and (end - start + 1) * max(longest, cost) > settings.batch_size:
            yield indices[start:end]
            start, longest = end, 0
        longest = max(longest, cost)
    if len(indices):
        yield indices[start:]
