"""A copy mechanism that learns from little data.

One softmax covers the source tokens and a sentinel; the sentinel's share goes to the vocabulary.
A source token gains when the tokens before it are the summary's latest ones. A network needs
millions of tokens to discover that rule, so here it only has to learn how far to trust it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import padding_bias, size, unpack
from graphsum.kernels.portable import log_mixture
from graphsum.models.layers import Linear

CONTEXT = 3  # latest tokens that are compared
FIRST_GAIN = 2.0  # for each of them that matches, before any training
FIRST_SENTINEL = 6.0  # about as likely as some hundreds of source tokens together


class Mixture(NamedTuple):
    """How any model that copies shares out each query's probability.

    The model computes the weights once; training and decoding only read them at different ids.
    """

    generate: Tensor  # [clusters, queries, 1]: the vocabulary's weight
    copy: Tensor  # [clusters, queries, tokens]: each source token's weight
    ids: Tensor  # [clusters, 1, tokens]

    def at_labels(self, log_probs: Tensor, labels: Tensor) -> Tensor:
        """Add copying to the labels' log-probabilities under the vocabulary."""
        copied = (self.copy * (labels.unsqueeze(-1) == self.ids).astype("float32")).sum(-1)
        return log_mixture(self.generate.squeeze(-1), log_probs.exp(), copied)

    def at_all_ids(self, logits: Tensor) -> Tensor:
        """Add copying to the logits of one decoding step."""
        return kernels.with_copies(logits, self.generate, self.copy, self.ids)


@dataclass
class CopyMemory:
    key: Tensor  # [clusters, tokens, width]
    ids: Tensor  # [clusters, 1, tokens]
    padding: Tensor  # [clusters, 1, tokens]

    def select(self, clusters: Tensor) -> None:
        self.key, self.ids, self.padding = (
            paddle.gather(tensor, clusters) for tensor in (self.key, self.ids, self.padding)
        )


def delayed(ids: Tensor, steps: int) -> Tensor:
    """Move ids `steps` to the right along the last axis; -1 fills the gap."""
    gap = paddle.full_like(ids[..., :1], -1)
    for _ in range(steps):
        ids = paddle.concat([gap, ids], -1)[..., :-1]
    return ids


class Copier(nn.Layer):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = Linear(width, width)
        self.key = Linear(width, width, bias=False)
        self.sentinel = Linear(width, 1, nn.initializer.Constant(0.0))
        self.gains = Linear(width, CONTEXT, nn.initializer.Constant(0.0))
        self.scale = width**-0.5

    def build_memory(self, tokens: Tensor, source: SourceBatch[Tensor]) -> CopyMemory:
        grid = source.cluster_grid
        return CopyMemory(
            unpack(self.key(tokens), grid),
            unpack(source.tokens.unsqueeze(-1), grid).transpose([0, 2, 1]),
            padding_bias(source.lengths.sum(1, keepdim=True), size(grid, 1)),
        )

    def forward(self, states: Tensor, latest: list[Tensor], memory: CopyMemory) -> Mixture:
        """`states` is [clusters, queries, width].

        `latest[k]` is the summary's token k steps before that of each query.
        """
        query = self.query(states) * self.scale
        scores = paddle.matmul(query, memory.key, transpose_y=True) + memory.padding
        gains = self.gains(states) + FIRST_GAIN
        matched = None
        for back in range(CONTEXT):
            same = latest[back].unsqueeze(-1) == delayed(memory.ids, back + 1)
            matched = same if matched is None else paddle.logical_and(matched, same)
            scores = scores + matched.astype("float32") * gains[..., back : back + 1]
        weights = F.softmax(paddle.concat([scores, self.sentinel(states) + FIRST_SENTINEL], -1))
        return Mixture(weights[..., -1:], weights[..., :-1], memory.ids)
