"""Attention by topic-sensitive PageRank, with the decoder's state as the topic."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum.kernels.layout import MASKED
from graphsum.models.layers import Linear

DAMPING = 0.9
TINY = 1e-9
NO_RISE = 1e-6  # less is rounding


def pagerank(affinity: Tensor) -> Tensor:
    """f = (1 − λ)(I − λ W D⁻¹)⁻¹ y, where y is node 0 and W = exp(affinity), […, nodes, nodes].

    The exponential keeps W positive, which makes W D⁻¹ a softmax over each column.
    """
    identity = paddle.eye(affinity.shape[-1])
    walk = F.softmax(affinity, -2)
    return (1 - DAMPING) * paddle.linalg.inv(identity - DAMPING * walk)[..., 0]


def distracted(rank: Tensor, before: Tensor) -> Tensor:
    """Only what has risen since the sentence before; or, if nothing has, the rank itself."""
    risen = F.relu(rank - before)
    total = risen.sum(-1, keepdim=True)
    return paddle.where(total > NO_RISE, risen / paddle.clip(total, min=NO_RISE), rank)


class SentenceAttention(nn.Layer):
    def __init__(self, width: int, by_graph: bool, distraction: bool) -> None:
        super().__init__()
        self.relation = Linear(width, width, bias=False)  # M
        self.by_graph, self.distraction = by_graph, distraction

    def forward(
        self, topics: Tensor, sentences: Tensor, present: Tensor, before: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The attention and the rank of each source sentence, [rows, steps, sentences].

        `topics` is [rows, steps, width]. `before` is the rank at the step before the first.
        """
        rank = self._rank(topics, sentences, (1 - present) * MASKED)
        if not self.distraction:
            return rank, rank
        return distracted(rank, paddle.concat([before.unsqueeze(1), rank], 1)[:, :-1]), rank

    def _rank(self, topics: Tensor, sentences: Tensor, absent: Tensor) -> Tensor:
        related = self.relation(sentences)
        from_topic = paddle.matmul(topics, related, transpose_y=True) + absent.unsqueeze(1)
        if not self.by_graph:
            return F.softmax(from_topic)
        related_topics, steps = self.relation(topics), topics.shape[1]
        # affinity[a, b] = h_a M h_b. Each step has its own node 0, and shares the rest.
        to_topic = paddle.matmul(related_topics, sentences, transpose_y=True)
        top = paddle.concat([(related_topics * topics).sum(-1, keepdim=True), to_topic], -1)
        among = paddle.matmul(related, sentences, transpose_y=True) + absent.unsqueeze(-1)
        among = among.unsqueeze(1).expand([-1, steps, -1, -1])
        rest = paddle.concat([from_topic.unsqueeze(-1), among], -1)
        rank = pagerank(paddle.concat([top.unsqueeze(2), rest], 2))[..., 1:]
        rank = F.relu(rank) + TINY * (absent == 0).astype("float32").unsqueeze(1)
        return rank / rank.sum(-1, keepdim=True)
