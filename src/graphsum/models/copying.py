"""A copy mechanism that learns from little data.

One softmax covers the source tokens and a sentinel; the sentinel's share goes to the vocabulary.
A source token gains when the tokens before it are the summary's latest ones. A network needs
millions of tokens to discover that rule, so here it only has to learn how far to trust it.
"""

from dataclasses import dataclass

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import padding_bias, size, unpack
from graphsum.models.layers import Linear

CONTEXT = 3  # latest tokens that are compared
FIRST_GAIN = 2.0  # for each of them that matches, before any training
FIRST_SENTINEL = 6.0  # about as likely as some hundreds of source tokens together
TINY = 1e-30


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

    def forward(
        self, states: Tensor, latest: list[Tensor], memory: CopyMemory
    ) -> tuple[Tensor, Tensor]:
        """The weights of the source tokens, and of the vocabulary, for [clusters, queries, width].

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
        return weights[..., :-1], weights[..., -1:]

    def mix_labels(
        self, log_probs: Tensor, states: Tensor, inputs: Tensor, labels: Tensor, memory: CopyMemory
    ) -> Tensor:
        """Add copying to the labels' log-probabilities under the vocabulary."""
        copy, generate = self(states, [delayed(inputs, back) for back in range(CONTEXT)], memory)
        copied = (copy * (labels.unsqueeze(-1) == memory.ids).astype("float32")).sum(-1)
        return paddle.log(generate.squeeze(-1) * log_probs.exp() + copied + TINY)

    def mix_logits(
        self, logits: Tensor, states: Tensor, latest: list[Tensor], memory: CopyMemory
    ) -> Tensor:
        """Add copying to the logits of one decoding step."""
        copy, generate = self(states, latest, memory)
        return kernels.with_copies(logits, generate, copy, memory.ids)
