"""How the graph enters attention."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from graphsum.kernels.layout import size


def gaussian_bias(relation: Tensor, sigma: float) -> Tensor:
    """Equation 2: no cost between paragraphs of relation 1, and more as the relation falls."""
    return paddle.square(1 - relation) * (-0.5 / sigma**2)


def central_position(score: Tensor, max_paragraphs: int) -> Tensor:
    """Equation 4. The range is the configured one, however many paragraphs a cluster has."""
    return (max_paragraphs - 1) * F.sigmoid(score)


def relations_at(position: Tensor, graph: Tensor) -> Tensor:
    """G[s] of equation 5, interpolated between the two rows around each position.

    [clusters, positions, 1] -> [clusters, positions, paragraphs]. The rows past a cluster's end
    are zero, so leaving them out of the product changes nothing.
    """
    rows = paddle.arange(size(graph, 1)).astype("float32")
    return F.relu(1 - paddle.abs(position - rows)) @ graph
