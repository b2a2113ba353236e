"""The kernels in plain Paddle operations, for any device."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import MASKED, join_heads, padding_bias, size, split_heads, unpack


def linear(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return F.linear(states, weight, bias)


def frozen(weight: Tensor, transposed: bool = False) -> Tensor:
    """`weight`, or its transpose, in the layout that `linear` reads fastest. It cannot train."""
    return weight.t().contiguous() if transposed else weight


def dropout(states: Tensor, rate: float) -> Tensor:
    return F.dropout(states, rate) if rate else states


def relu_dropout(states: Tensor, rate: float) -> Tensor:
    return dropout(F.relu(states), rate)


def layer_norm(states: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    return F.layer_norm(states, states.shape[-1], weight, bias, epsilon)


def attention(
    query: Tensor, key: Tensor, value: Tensor, heads: int, bias: Tensor | None, rate: float
) -> Tensor:
    """Over [batch, length, width]. `bias` is a constant of [batch, queries or 1, keys].

    Without a bias, the attention is causal.
    """
    if bias is None:
        steps = paddle.arange(1, size(query, 1) + 1)
        bias = padding_bias(steps, size(key, 1)).unsqueeze(0)
    scores = _scores(query, split_heads(key, heads)) + bias.unsqueeze(1)
    return join_heads(dropout(F.softmax(scores), rate) @ split_heads(value, heads))


def paragraph_attention(
    query: Tensor, key: Tensor, value: Tensor, heads: int, source: SourceBatch[Tensor], rate: float
) -> Tensor:
    """Over packed [tokens, width]: each token attends to its own paragraph."""
    grid = source.grid.flatten(0, 1)
    bias = padding_bias(source.lengths.reshape([-1, 1]), size(grid, 1))
    padded = attention(
        unpack(query, grid), unpack(key, grid), unpack(value, grid), heads, bias, rate
    )
    return paddle.gather(padded.flatten(0, 1), source.slots)


def additive_scores(query: Tensor, key: Tensor, energy: Tensor) -> Tensor:
    """energy · tanh(query + key): [batch, queries, width] and [batch, keys, width] -> scores"""
    return (paddle.tanh(query.unsqueeze(2) + key.unsqueeze(1)) * energy).sum(-1)


def lstm(inputs: Tensor, weight: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """Every step's hidden state and cell, from [rows, steps, 4 × width] inputs to the gates.

    The gates are in the order input, forget, new, output. The forget gate starts open.
    """
    hiddens, cells = [], []
    for given in inputs.unbind(1):
        let_in, keep, fresh, let_out = (given + hidden @ weight).split(4, -1)
        cell = F.sigmoid(keep + 1) * cell + F.sigmoid(let_in) * paddle.tanh(fresh)
        hidden = F.sigmoid(let_out) * paddle.tanh(cell)
        hiddens.append(hidden)
        cells.append(cell)
    return paddle.stack(hiddens, 1), paddle.stack(cells, 1)


class TokenMemory:
    """The keys and values of the source tokens: one copy, whatever the number of queries."""

    def __init__(self, key: Tensor, value: Tensor, heads: int, source: SourceBatch[Tensor]) -> None:
        grid = source.grid.flatten(1, 2)
        self.key = split_heads(unpack(key, grid), heads)
        self.value = split_heads(unpack(value, grid), heads)
        # Shaped [clusters, 1, 1, paragraphs, tokens], to add to the scores.
        self.bias = padding_bias(source.lengths, size(source.grid, 2)).unsqueeze([1, 2])

    def attend(self, query: Tensor, paragraph_weights: Tensor, rate: float) -> Tensor:
        """Equation 6: a softmax within each paragraph, times that paragraph's weight.

        `query` is [clusters, queries, width]; the weights, [clusters, heads, queries, paragraphs].
        """
        scores = _scores(query, self.key).reshape([0, 0, 0, size(self.bias, 3), -1])
        weights = F.softmax(scores + self.bias) * paragraph_weights.unsqueeze(-1)
        return join_heads(dropout(weights.flatten(3, 4), rate) @ self.value)

    def attend_shifted(self, query: Tensor, shift: Tensor | None, rate: float) -> Tensor:
        """One softmax over all the tokens, whose scores move by their paragraph's `shift`."""
        scores = _scores(query, self.key).reshape([0, 0, 0, size(self.bias, 3), -1]) + self.bias
        if shift is not None:
            scores = scores + shift.unsqueeze(-1)
        return join_heads(dropout(F.softmax(scores.flatten(3, 4)), rate) @ self.value)

    def keep(self, clusters: Tensor) -> None:
        self.key, self.value, self.bias = (
            paddle.gather(tensor, clusters) for tensor in (self.key, self.value, self.bias)
        )


class BeamCache:
    """The decoder's past keys and values, for each layer and each hypothesis."""

    def __init__(self, steps: int) -> None:
        """`steps` is the most that it must hold. This form grows as it goes."""
        # layer -> [hypotheses, heads, steps, head width], for keys and for values
        self._past: dict[int, list[Tensor]] = {}

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        """Add one step, [clusters, beams, width], and attend to all the steps so far."""
        width = query.shape[-1]
        past = [new.reshape([-1, heads, 1, width // heads]) for new in (key, value)]
        if layer in self._past:
            past = [paddle.concat(pair, 2) for pair in zip(self._past[layer], past, strict=True)]
        self._past[layer] = past
        weights = F.softmax(_scores(query.reshape([-1, 1, width]), past[0]))
        return (weights @ past[1]).reshape(query.shape)

    def reorder(self, parents: Tensor) -> None:
        """Hypothesis i goes on from hypothesis `parents[i]`, counted over all clusters."""
        for layer, past in self._past.items():
            self._past[layer] = [paddle.gather(tensor, parents) for tensor in past]


def label_log_probs(
    states: Tensor, table: Tensor, bias: Tensor, labels: Tensor
) -> tuple[Tensor, Tensor]:
    """log p(label) and the mean of log p(v), for [rows, width] states and an [ids, width] table."""
    logits = (paddle.matmul(states, table, transpose_y=True) + bias).astype("float32")
    normalizer = _log_sum_exp(logits, logits.detach().max(-1, keepdim=True)).squeeze(-1)
    at_label = paddle.index_sample(logits, labels.unsqueeze(-1)).squeeze(-1)
    return at_label - normalizer, logits.mean(-1) - normalizer


def with_copies(logits: Tensor, generate: Tensor, copy: Tensor, ids: Tensor) -> Tensor:
    """log(generate · softmax(logits) + the weights `copy`, each at its source token's id)

    For decoding: `copy` is [clusters, beams, tokens], and `ids` [clusters, 1, tokens].
    """
    own = generate * F.softmax(logits)
    mixed = paddle.put_along_axis(own, ids.expand(copy.shape), copy, -1, reduce="add")
    return paddle.log(mixed + 1e-30)


def top_log_probs(logits: Tensor, count: int, banned: int | None) -> tuple[Tensor, Tensor]:
    """The largest log-probabilities of each row, and their ids. May overwrite `logits`."""
    if banned is not None:
        logits[..., banned] = MASKED
    top, ids = paddle.topk(logits, count)
    return top - _log_sum_exp(logits, top[..., :1]), ids


def _log_sum_exp(logits: Tensor, highest: Tensor) -> Tensor:
    # Paddle's own adds 32,000 terms one by one in float32, which is off by up to 3e-4.
    total = (logits - highest).exp().sum(-1, dtype="float64", keepdim=True)
    return highest + total.log().astype("float32")


def _scores(query: Tensor, split_key: Tensor) -> Tensor:
    _, heads, _, head_width = split_key.shape
    return paddle.matmul(split_heads(query * head_width**-0.5, heads), split_key, transpose_y=True)
