"""Transformer blocks that the systems share. Each adds to its input."""

from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.models.shape import Shape

Initializer = nn.initializer.Initializer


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

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self._hidden_rate = shape.hidden_rate
        self._attention_rate = shape.attention_rate

    def drop(self, states: Tensor) -> Tensor:
        return kernels.dropout(states, self.hidden_rate())

    def hidden_rate(self) -> float:
        return self._hidden_rate if self.training else 0.0

    def attention_rate(self) -> float:
        return self._attention_rate if self.training else 0.0


class SubLayer(Block):
    """A residual connection, with its norm before or after."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.norm = Norm(shape.width, shape.epsilon)
        self.norm_last = shape.norm_last

    def enter(self, states: Tensor) -> Tensor:
        return states if self.norm_last else self.norm(states)

    def leave(self, states: Tensor, change: Tensor) -> Tensor:
        states = states + self.drop(change)
        return self.norm(states) if self.norm_last else states


class FeedForward(SubLayer):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.expand = Linear(shape.width, shape.inner, shape.small_normal())
        self.contract = Linear(shape.inner, shape.width, shape.small_normal())
        self.gelu = shape.gelu

    def forward(self, states: Tensor) -> Tensor:
        inner, rate = self.expand(self.enter(states)), self.hidden_rate()
        inner = self.drop(F.gelu(inner)) if self.gelu else kernels.relu_dropout(inner, rate)
        return self.leave(states, self.contract(inner))


class Attention(SubLayer):
    """The weights of an attention. Subclasses say what may attend to what."""

    def __init__(self, shape: Shape, initializer: Initializer | None = None) -> None:
        super().__init__(shape)
        width = shape.width
        self.query = Linear(width, width, initializer)
        self.key = Linear(width, width, initializer)
        self.value = Linear(width, width, initializer)
        self.output = Linear(width, width)

    def project(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        entered = self.enter(states)
        return self.query(entered), self.key(entered), self.value(entered)


class BiasedSelfAttention(Attention):
    """Over [batch, length, width], with a bias on the scores."""

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        context = kernels.attention(*self.project(states), self.heads, bias, self.attention_rate())
        return self.leave(states, self.output(context))


class ParagraphSelfAttention(Attention):
    """Over packed tokens, inside each paragraph."""

    def forward(self, states: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        rate = self.attention_rate()
        context = kernels.segment_attention(*self.project(states), self.heads, source, rate)
        return self.leave(states, self.output(context))


class CausalSelfAttention(Attention):
    """Over a whole target or, with a cache, over one more step of each hypothesis."""

    def forward(self, states: Tensor, cache: kernels.KeyValueCache | None) -> Tensor:
        query, key, value = self.project(states)
        if cache is None:
            context = kernels.attention(query, key, value, self.heads, None, self.attention_rate())
        else:
            context = cache.attend(id(self), query, key, value, self.heads)
        return self.leave(states, self.output(context))


class EncoderLayer(nn.Layer):
    def __init__(self, attention: Attention, shape: Shape) -> None:
        super().__init__()
        self.attention = attention
        self.feed_forward = FeedForward(shape)

    def forward(self, states: Tensor, *structure: Any) -> Tensor:
        return self.feed_forward(self.attention(states, *structure))
