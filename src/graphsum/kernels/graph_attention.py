"""How the graph enters attention, in portable form. Equations are those of the GraphSum paper."""

from typing import NamedTuple

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from graphsum.data.batching import SourceBatch
from graphsum.kernels import portable
from graphsum.kernels.layout import MASKED, join_heads, size, split_heads


def gaussian_bias(relation: Tensor, sigma: float) -> Tensor:
    """Equation 2: no cost between paragraphs of relation 1, and more as the relation falls."""
    return paddle.square(1 - relation) * (-0.5 / sigma**2)


class Guide(NamedTuple):
    """What predicts a query's central paragraph. The heads share it."""

    hidden_weight: Tensor  # [head width, head width]
    hidden_bias: Tensor
    score_weight: Tensor  # [head width, 1]
    max_paragraphs: int
    sigma: float


def central_position(query: Tensor, guide: Guide) -> Tensor:
    """Equation 4. The range is the configured one, however many paragraphs a cluster has."""
    hidden = paddle.tanh(F.linear(query, guide.hidden_weight, guide.hidden_bias))
    return (guide.max_paragraphs - 1) * F.sigmoid(hidden @ guide.score_weight)


def relations_at(position: Tensor, graph: Tensor) -> Tensor:
    """G[s] of equation 5, interpolated between the two rows around each position.

    [clusters, positions, 1] -> [clusters, positions, paragraphs]. The rows past a cluster's end
    are zero, so leaving them out of the product changes nothing.
    """
    rows = paddle.arange(size(graph, 1)).astype("float32")
    return F.relu(1 - paddle.abs(position - rows)) @ graph


def absent_paragraphs(source: SourceBatch[Tensor]) -> Tensor:
    """[clusters, 1, paragraphs]: a bias that hides the padding."""
    return (source.lengths == 0).astype("float32").unsqueeze(1) * MASKED


class ParagraphMemory:
    """The keys and values of the paragraphs, given as [clusters, paragraphs, width]."""

    def __init__(self, key: Tensor, value: Tensor, heads: int, source: SourceBatch[Tensor]) -> None:
        self.key, self.value = split_heads(key, heads), split_heads(value, heads)
        self.padding = absent_paragraphs(source).unsqueeze(1)
        self.graph = source.graph

    def attend(self, query: Tensor, guide: Guide | None, rate: float) -> tuple[Tensor, Tensor]:
        """Equation 5: the global context, and beta as [clusters, heads, queries, paragraphs]."""
        _, heads, _, head_width = self.key.shape
        query = split_heads(query * head_width**-0.5, heads)
        scores = paddle.matmul(query, self.key, transpose_y=True) + self.padding
        if guide is not None:
            relations = relations_at(central_position(query.flatten(1, 2), guide), self.graph)
            shape = [0, heads, -1, size(self.graph, 2)]
            scores = scores + gaussian_bias(relations, guide.sigma).reshape(shape)
        beta = portable.dropout(F.softmax(scores), rate)
        return join_heads(beta @ self.value), beta

    def keep(self, clusters: Tensor) -> None:
        for name in ("key", "value", "padding", "graph"):
            setattr(self, name, paddle.gather(getattr(self, name), clusters))
