"""The graph-based attention of Tan et al. 2017, each equation once.

It is topic-sensitive PageRank over the source sentences h_i. The topic, node 0 of the graph, is the
sentence decoder's state h'_j, so each summary sentence j has a graph of its own.
"""

from collections.abc import Callable

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from graphsum.kernels.layout import MASKED

LinearMap = Callable[[Tensor], Tensor]

TINY = 1e-9
NO_RISE = 1e-6  # less is rounding


def sentence_graph(topics: Tensor, sentences: Tensor, present: Tensor, m: LinearMap) -> Tensor:
    """The edges, h_aᵀ M h_b, among node 0 and the sentences. None leads to an absent sentence.

    [rows, steps, width] and [rows, sentences, width] -> [rows, steps, nodes a, nodes b]
    """
    absent, m_topics, m_sentences = (1 - present) * MASKED, m(topics), m(sentences)
    loop = (m_topics * topics).sum(-1, keepdim=True)
    to_topic = paddle.matmul(m_topics, sentences, transpose_y=True)
    from_topic = paddle.matmul(topics, m_sentences, transpose_y=True) + absent.unsqueeze(1)
    among = paddle.matmul(m_sentences, sentences, transpose_y=True) + absent.unsqueeze(-1)
    among = among.unsqueeze(1).expand([-1, topics.shape[1], -1, -1])  # the steps share these
    first_row = paddle.concat([loop, to_topic], -1).unsqueeze(2)
    return paddle.concat([first_row, paddle.concat([from_topic.unsqueeze(-1), among], -1)], 2)


def transitions(edges: Tensor) -> Tensor:
    """W D⁻¹, where D holds the sums of W's columns. W is exp(edges), which keeps it positive."""
    return F.softmax(edges, -2)


def pagerank(walk: Tensor, damping: float) -> Tensor:
    """f = (1 − λ)(I − λ W D⁻¹)⁻¹ y, the fixed point of f = λ W D⁻¹ f + (1 − λ) y. y is node 0."""
    return (1 - damping) * paddle.linalg.inv(paddle.eye(walk.shape[-1]) - damping * walk)[..., 0]


def sentence_ranks(scores: Tensor, present: Tensor) -> Tensor:
    """f_i / Σ f_l over the sentences, without node 0. Rounding can make a score 0 or less."""
    rank = F.relu(scores[..., 1:]) + TINY * present.unsqueeze(1)
    return rank / rank.sum(-1, keepdim=True)


def distracted(rank: Tensor, before: Tensor) -> Tensor:
    """Distraction: α_i ∝ max(f_i − f_i of the sentence before, 0); or f_i, if none has risen."""
    risen = F.relu(rank - before)
    total = risen.sum(-1, keepdim=True)
    return paddle.where(total > NO_RISE, risen / paddle.clip(total, min=NO_RISE), rank)


def softmax_attention(topics: Tensor, sentences: Tensor, present: Tensor, m: LinearMap) -> Tensor:
    """α_i = softmax(h_iᵀ M h'_j): the ordinary attention, for the ablation without PageRank."""
    scores = paddle.matmul(topics, m(sentences), transpose_y=True)
    return F.softmax(scores + ((1 - present) * MASKED).unsqueeze(1))
