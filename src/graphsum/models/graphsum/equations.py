"""The equations of Li et al. 2020, each written once.

An edit of one changes training, scoring and decoding alike, with either form of the kernels.
GraphSum-BART uses all but the last two. Equation 3 is the shared `FeedForward`.

While equations 6 and 7 read as they do here, `decoder.py` takes a faster way to the same result.
"""

from collections.abc import Callable, Iterable

import paddle.nn.functional as F
from paddle import Tensor

from graphsum import kernels

LinearMap = Callable[[Tensor], Tensor]
RelationBias = Callable[[Tensor], Tensor]  # equation 2, or what a subclass puts in its place
LocalAttention = Callable[[Tensor, Tensor], Tensor]  # likewise for equation 6


def graph_attention_bias(graph: Tensor, bias: RelationBias) -> Tensor:
    """Equation 1 is softmax(e + R), an ordinary attention with a bias. This is R.

    [clusters, paragraphs, paragraphs] -> [clusters, 1 for all heads, paragraphs, paragraphs]
    """
    return bias(graph.unsqueeze(1))


def gaussian_bias(relation: Tensor, sigma: float) -> Tensor:
    """Equation 2: zero for fully related paragraphs, falling as the relation weakens."""
    return (1 - relation).square() * (-0.5 / sigma**2)


def added(biases: Iterable[Tensor]) -> Tensor:
    """The bias of several graphs, where the paper has one."""
    first, *others = biases
    return sum(others, first)


def gaussian(sigma: float) -> RelationBias:
    return lambda relation: gaussian_bias(relation, sigma)


def central_position(query: Tensor, w_p: LinearMap, u_p: LinearMap, paragraphs: int) -> Tensor:
    """Equation 4: s, the real-valued index of the paragraph that each query centres on.

    As in the release, `paragraphs` is the configured number, however many a cluster has.
    """
    return (paragraphs - 1) * u_p(w_p(query).tanh()).sigmoid()


def global_attention_bias(graph: Tensor, position: Tensor, bias: RelationBias) -> Tensor:
    """Equation 5 is β = softmax(e + bias). This is the bias: equation 2 on row s of the graph.

    [clusters, heads, queries, 1] -> [clusters, heads, queries, paragraphs]
    """
    return bias(kernels.interpolate_rows(graph, position))


def local_attention(scores: Tensor, beta: Tensor) -> Tensor:
    """Equation 6: γ, a softmax inside each paragraph, is scaled by that paragraph's β.

    `scores`, γ and the result are [clusters, heads, queries, paragraphs, tokens]. Padding has a
    very low score, and an absent paragraph has a β of 0.
    """
    gamma = F.softmax(scores)
    return gamma * beta.unsqueeze(-1)


def merged_context(
    global_context: Tensor, local_context: Tensor, u_d: Callable[..., Tensor]
) -> Tensor:
    """Equation 7: one linear map of the two contexts. `u_d` concatenates its arguments."""
    return u_d(global_context, local_context)
