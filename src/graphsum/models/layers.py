"""Transformer blocks that the systems share. Each adds to its input."""

from typing import Any

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.half import cast_once
from graphsum.models.config import TransformerConfig
from graphsum.models.initializers import Initializer, truncated_normal

NARROW = 64  # a matrix with a shorter side gains nothing from 8 bits


class Linear(nn.Layer):
    no_decay = ("bias",)

    def __init__(
        self, inputs: int, outputs: int, initializer: Initializer | None = None, bias: bool = True
    ) -> None:
        super().__init__()
        self.initializer = initializer
        initializer = initializer or nn.initializer.XavierUniform()
        self.weight = self.create_parameter([inputs, outputs], default_initializer=initializer)
        self.bias: Any = self.create_parameter([outputs], is_bias=True) if bias else None
        self.outputs = outputs

    def forward(self, states: Tensor) -> Tensor:
        bias = paddle.zeros([self.outputs]) if self.bias is None else self.bias
        return kernels.linear(states, self.weight, bias)

    def prepare_for_decoding(self, int8: bool) -> None:
        weight = kernels.pack_weight(self.weight, int8=int8 and min(self.weight.shape) >= NARROW)
        del self.weight
        self.weight = weight
        if self.bias is None:
            self.bias = paddle.zeros([self.outputs])


class LayerNorm(nn.Layer):
    no_decay = ("weight", "bias")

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

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self._hidden_rate = config.hidden_dropout
        self._attention_rate = config.attention_dropout

    def drop(self, states: Tensor) -> Tensor:
        return kernels.dropout(states, self.hidden_rate())

    def hidden_rate(self) -> float:
        return self._hidden_rate if self.training else 0.0

    def attention_rate(self) -> float:
        return self._attention_rate if self.training else 0.0


class SubLayer(Block):
    """A residual connection, with its norm before or after."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config)
        self.norm = LayerNorm(config.width, config.norm_epsilon)
        self.post_norm = config.post_norm

    def pre_norm(self, states: Tensor) -> Tensor:
        return states if self.post_norm else self.norm(states)

    def add_residual(self, states: Tensor, change: Tensor) -> Tensor:
        states = states + self.drop(change)
        return self.norm(states) if self.post_norm else states


class FeedForward(SubLayer):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config)
        self.expand = Linear(config.width, config.inner_width, truncated_normal(config.init_std))
        self.contract = Linear(config.inner_width, config.width, truncated_normal(config.init_std))
        self.gelu = config.activation == "gelu"

    def forward(self, states: Tensor) -> Tensor:
        normed, expand = self.pre_norm(states), self.expand
        if self.gelu:
            inner = self.drop(kernels.linear_gelu(normed, expand.weight, expand.bias))
        else:
            inner = kernels.linear_relu(normed, expand.weight, expand.bias, self.hidden_rate())
        return self.add_residual(states, self.contract(inner))


class Attention(SubLayer):
    """The weights of an attention. Subclasses say what may attend to what."""

    def __init__(self, config: TransformerConfig, initializer: Initializer | None = None) -> None:
        super().__init__(config)
        width = config.width
        self.query = Linear(width, width, initializer)
        self.key = Linear(width, width, initializer)
        self.value = Linear(width, width, initializer)
        self.output = Linear(width, width)

    def project(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        normed = cast_once(self.pre_norm(states))
        return self.query(normed), self.key(normed), self.value(normed)


class BiasedSelfAttention(Attention):
    """Over [batch, length, width], with a bias on the scores."""

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        context = kernels.attention(*self.project(states), self.heads, bias, self.attention_rate())
        return self.add_residual(states, self.output(context))


class ParagraphSelfAttention(Attention):
    """Over packed tokens, inside each paragraph."""

    def forward(self, states: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        rate = self.attention_rate()
        context = kernels.segment_attention(*self.project(states), self.heads, source, rate)
        return self.add_residual(states, self.output(context))


class CausalSelfAttention(Attention):
    """Over a whole target or, with a cache, over one more step of each hypothesis."""

    def forward(self, states: Tensor, cache: kernels.KeyValueCache | None) -> Tensor:
        query, key, value = self.project(states)
        if cache is None:
            context = kernels.attention(query, key, value, self.heads, None, self.attention_rate())
        else:
            context = cache.attend(id(self), query, key, value, self.heads)
        return self.add_residual(states, self.output(context))


class EncoderLayer(nn.Layer):
    def __init__(self, attention: Attention, config: TransformerConfig) -> None:
        super().__init__()
        self.attention = attention
        self.feed_forward = FeedForward(config)

    def forward(self, states: Tensor, *structure: Any) -> Tensor:
        return self.feed_forward(self.attention(states, *structure))
