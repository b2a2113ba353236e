"""Transformer blocks that the systems share. Each normalises its input and adds to it."""

from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import Source
from graphsum.kernels.layout import size
from graphsum.settings.model import ModelSettings

Initializer = nn.initializer.Initializer


def small_normal(settings: ModelSettings) -> Initializer:
    return nn.initializer.TruncatedNormal(std=settings.initializer_range)


def sinusoids(rows: int, width: int) -> Tensor:
    """Sine at even and cosine at odd columns."""
    angles = np.arange(rows)[:, None] * 10_000.0 ** (-np.arange(0, width, 2) / width)
    table = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(rows, width)
    return paddle.to_tensor(table.astype(np.float32))


class Affine(nn.Layer):
    """The weights of a linear map, for a kernel that applies them itself."""

    def __init__(
        self, inputs: int, outputs: int, initializer: Initializer | None = None, bias: bool = True
    ) -> None:
        super().__init__()
        initializer = initializer or nn.initializer.XavierUniform()
        self.weight = self.create_parameter([inputs, outputs], default_initializer=initializer)
        self.bias: Any = self.create_parameter([outputs], is_bias=True) if bias else None
        self.outputs = outputs


class Linear(Affine):
    def forward(self, states: Tensor) -> Tensor:
        bias = paddle.zeros([self.outputs]) if self.bias is None else self.bias
        return kernels.linear(states, self.weight, bias)

    def freeze(self) -> None:
        weight = kernels.frozen(self.weight)
        del self.weight
        self.weight = weight


class Norm(nn.Layer):
    def __init__(self, width: int, epsilon: float = 1e-6) -> None:
        super().__init__()
        ones = nn.initializer.Constant(1.0)
        self.weight = self.create_parameter([width], default_initializer=ones)
        self.bias = self.create_parameter([width], is_bias=True)
        self.epsilon = epsilon

    def forward(self, states: Tensor) -> Tensor:
        return kernels.layer_norm(states, self.weight, self.bias, self.epsilon)


class Block(nn.Layer):
    """A layer that knows the number of heads, and the dropout rates while it trains."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.heads = settings.num_attention_heads
        self._hidden_rate = settings.hidden_dropout_prob
        self._attention_rate = settings.attention_probs_dropout_prob

    def drop(self, states: Tensor) -> Tensor:
        return kernels.dropout(states, self.hidden_rate())

    def hidden_rate(self) -> float:
        return self._hidden_rate if self.training else 0.0

    def attention_rate(self) -> float:
        return self._attention_rate if self.training else 0.0


class FeedForward(Block):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        width = settings.hidden_size
        self.norm = Norm(width)
        self.expand = Linear(width, 4 * width, small_normal(settings))
        self.contract = Linear(4 * width, width, small_normal(settings))
        self.gelu = settings.hidden_act == "gelu"

    def forward(self, states: Tensor) -> Tensor:
        inner, rate = self.expand(self.norm(states)), self.hidden_rate()
        inner = self.drop(F.gelu(inner)) if self.gelu else kernels.relu_dropout(inner, rate)
        return states + self.drop(self.contract(inner))


class SelfAttention(Block):
    """The weights of a self-attention. Subclasses say what may attend to what."""

    def __init__(self, settings: ModelSettings, initializer: Initializer | None = None) -> None:
        super().__init__(settings)
        width = settings.hidden_size
        self.norm = Norm(width)
        self.query = Linear(width, width, initializer)
        self.key = Linear(width, width, initializer)
        self.value = Linear(width, width, initializer)
        self.output = Linear(width, width)

    def project(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        normed = self.norm(states)
        return self.query(normed), self.key(normed), self.value(normed)


class BiasedSelfAttention(SelfAttention):
    """Over [batch, length, width], with a bias on the scores."""

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        context = kernels.attention(*self.project(states), self.heads, bias, self.attention_rate())
        return states + self.drop(self.output(context))


class ParagraphSelfAttention(SelfAttention):
    """Over packed tokens, inside each paragraph."""

    def forward(self, states: Tensor, source: Source[Tensor]) -> Tensor:
        rate = self.attention_rate()
        context = kernels.paragraph_attention(*self.project(states), self.heads, source, rate)
        return states + self.drop(self.output(context))


class CausalSelfAttention(SelfAttention):
    """Over a whole target or, with a cache, over one more step of each hypothesis."""

    def forward(self, states: Tensor, cache: kernels.BeamCache | None) -> Tensor:
        query, key, value = self.project(states)
        if cache is None:
            context = kernels.attention(query, key, value, self.heads, None, self.attention_rate())
        else:
            context = cache.attend(id(self), query, key, value, self.heads)
        return states + self.drop(self.output(context))


class EncoderLayer(nn.Layer):
    def __init__(self, attention: SelfAttention, settings: ModelSettings) -> None:
        super().__init__()
        self.attention = attention
        self.feed_forward = FeedForward(settings)

    def forward(self, states: Tensor, structure: Tensor | Source[Tensor]) -> Tensor:
        return self.feed_forward(self.attention(states, structure))


class WordEmbedding(nn.Layer):
    """Ids to vectors, and states back to logits."""

    def __init__(self, settings: ModelSettings, vocabulary_size: int, pad_id: int) -> None:
        super().__init__()
        width, normal = settings.hidden_size, small_normal(settings)
        self.weight = self.create_parameter([vocabulary_size, width], default_initializer=normal)
        self.output_weight = None
        if not settings.weight_sharing:
            shape = [width, vocabulary_size]
            self.output_weight = self.create_parameter(shape, default_initializer=normal)
        self.output_bias = self.create_parameter([vocabulary_size], is_bias=True)
        self.pad_id = pad_id
        self.scale = width**0.5
        self._frozen: Tensor | None = None

    def forward(self, ids: Tensor) -> Tensor:
        return F.embedding(ids, self.weight, padding_idx=self.pad_id) * self.scale

    def logits(self, states: Tensor) -> Tensor:
        if self._frozen is None:
            return paddle.matmul(states, self._table(), transpose_y=True) + self.output_bias
        return kernels.linear(states, self._frozen, self.output_bias)

    def log_probs(self, states: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """log p(label) and the vocabulary's mean log p, without keeping the logits."""
        rows, shape = states.flatten(0, 1), [-1, size(labels, 1)]
        at_label, mean = kernels.label_log_probs(
            rows, self._table(), self.output_bias, labels.flatten()
        )
        return at_label.reshape(shape), mean.reshape(shape)

    def freeze(self) -> None:
        self._frozen = kernels.frozen(self._table(), transposed=True)

    def _table(self) -> Tensor:
        return self.weight if self.output_weight is None else self.output_weight.t()
