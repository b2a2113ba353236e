"""The blocks that the systems share, from a linear map up to an encoder layer and pooling."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import MASKED, padding_bias, size, unpack
from graphsum.kernels.precision import cast_once
from graphsum.models.initializers import Initializer, truncated_normal
from graphsum.models.settings import FineTuningSettings, MultiHeadSettings, TransformerSettings

NARROW = 64  # a matrix with a shorter side gains nothing from 8 bits


@dataclass(frozen=True)
class TransformerConfig:
    """What the layers of one Transformer stack have in common."""

    width: int
    heads: int
    inner_width: int  # of a feed-forward layer
    activation: str
    hidden_dropout: float
    attention_dropout: float
    init_std: float | None  # None where pretrained weights replace the first ones
    post_norm: bool = False  # after each residual, as in BERT and BART, or before each sub-layer
    norm_epsilon: float = 1e-6

    @classmethod
    def of(cls, settings: MultiHeadSettings) -> "TransformerConfig":
        return cls.of_size(settings, settings.hidden_size, settings.num_attention_heads)

    @classmethod
    def of_size(cls, settings: TransformerSettings, width: int, heads: int) -> "TransformerConfig":
        rates = settings.hidden_dropout_prob, settings.attention_probs_dropout_prob
        return cls(width, heads, 4 * width, settings.hidden_act, *rates, settings.initializer_range)

    @classmethod
    def pretrained(cls, settings: FineTuningSettings) -> "TransformerConfig":
        stored = settings.pretrained_config()
        sizes = stored.width, stored.heads, stored.inner, stored.activation
        rates = settings.hidden_dropout_prob, settings.attention_probs_dropout_prob
        return cls(*sizes, *rates, None, post_norm=True, norm_epsilon=stored.layer_norm_eps)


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


def absent_paragraphs(source: SourceBatch[Tensor]) -> Tensor:
    """[clusters, 1, 1, paragraphs]: an attention bias that hides the padding."""
    return (source.lengths == 0).astype("float32").unsqueeze([1, 2]) * MASKED


def paragraph_of_each_token(rows: Tensor, source: SourceBatch[Tensor]) -> Tensor:
    """[clusters, paragraphs, width] -> [tokens, width]"""
    return paddle.gather(rows.flatten(0, 1), source.slots // size(source.grid, 2))


class AttentionPooling(Block):
    """A paragraph's vector: each head takes its own weighted mean of the tokens."""

    def __init__(self, config: TransformerConfig, mixes_heads: bool = True) -> None:
        super().__init__(config)
        width = config.width
        self.norm = LayerNorm(width)
        self.key = Linear(width, self.heads)
        self.value = Linear(width, width)
        self.output = Linear(width, width) if mixes_heads else nn.Identity()

    def forward(self, tokens: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        normed = self.norm(tokens)
        # Scores are [clusters, paragraphs, heads, tokens].
        scores = unpack(self.key(normed), source.grid).transpose([0, 1, 3, 2])
        scores = scores + padding_bias(source.lengths, size(source.grid, 2)).unsqueeze(2)
        weights = kernels.dropout(F.softmax(scores), self.attention_rate())
        # Every head weighs the whole width, and keeps its own slice: no transposed copy.
        means = weights @ unpack(self.value(normed), source.grid)
        head_slices = paddle.eye(self.heads).repeat_interleave(tokens.shape[-1] // self.heads, 1)
        return self.drop(self.output((means * head_slices).sum(2)))


def freeze(layers: Iterable[nn.Layer]) -> None:
    for layer in layers:
        for parameter in layer.parameters():
            parameter.stop_gradient = True


def run_layer(layer: nn.Layer, recompute: bool, *inputs: Any) -> Any:
    """With `recompute`, its activations are made again for the backward pass, and not kept."""
    if not (recompute and paddle.is_grad_enabled()):
        return layer(*inputs)
    from paddle.distributed.fleet.utils import recompute as recomputed

    return recomputed(layer, *inputs, use_reentrant=False)
