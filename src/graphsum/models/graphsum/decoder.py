"""Section 3.2: decoder layers that attend to paragraphs, and through them to tokens."""

from typing import NamedTuple

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.graph_attention import Guide
from graphsum.models.embeddings import sinusoids
from graphsum.models.layers import (
    Affine,
    Block,
    CausalSelfAttention,
    FeedForward,
    Linear,
    Norm,
)
from graphsum.models.shape import Shape
from graphsum.models.transformer import Encoded
from graphsum.settings.model import ModelSettings


class Memory(NamedTuple):
    """The source as one decoder layer reads it, shared by every step and every beam."""

    paragraphs: kernels.ParagraphMemory
    tokens: kernels.SegmentedMemory

    def keep(self, clusters: Tensor) -> None:
        self.paragraphs.keep(clusters)
        self.tokens.keep(clusters)


class GraphGuide(nn.Layer):
    """The weights that predict each query's central paragraph (equation 4)."""

    def __init__(self, settings: ModelSettings, head_width: int) -> None:
        super().__init__()
        self.hidden = Affine(head_width, head_width)
        self.score = Affine(head_width, 1, bias=False)
        self.max_paragraphs, self.sigma = settings.max_para_num, settings.pos_win / 2

    def forward(self) -> Guide:
        weights = self.hidden.weight, self.hidden.bias, self.score.weight
        return Guide(*weights, self.max_paragraphs, self.sigma)


class HierarchicalAttention(Block):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(Shape.of(settings))
        width = settings.hidden_size
        self.norm = Norm(width)
        self.paragraph_query = Linear(width, width)
        self.paragraph_key = Linear(width, width)
        self.paragraph_value = Linear(width, width)
        self.paragraph_output: nn.Layer = Linear(width, width)
        self.guide = GraphGuide(settings, width // self.heads) if settings.graph_decoder else None
        self.token_query = Linear(width, width)
        self.token_key = Linear(width, width)
        self.token_value = Linear(width, width)
        self.token_output: nn.Layer = Linear(width, width)
        self.merge = Linear(2 * width, width)

    def remember(self, encoded: Encoded, source: SourceBatch[Tensor]) -> Memory:
        tokens, paragraphs = encoded
        keyed_paragraphs = self.paragraph_key(paragraphs), self.paragraph_value(paragraphs)
        keyed_tokens = self.token_key(tokens), self.token_value(tokens)
        return Memory(
            kernels.ParagraphMemory(*keyed_paragraphs, self.heads, source),
            kernels.SegmentedMemory(*keyed_tokens, self.heads, source),
        )

    def forward(self, states: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        normed, rate = self.norm(states), self.attention_rate()
        guide = self.guide() if self.guide else None
        global_context, beta = memory.paragraphs.attend(self.paragraph_query(normed), guide, rate)
        local_context = memory.tokens.attend(self.token_query(normed), beta, rate)
        contexts = [self.paragraph_output(global_context), self.token_output(local_context)]
        return states + self.drop(self.merge(paddle.concat(contexts, -1))), beta  # equation 7

    def freeze(self) -> None:
        """Nothing but linear maps lies between the two contexts and the result: make them one."""
        outputs = self.paragraph_output, self.token_output
        biases = paddle.concat([output.bias for output in outputs])
        halves = zip(outputs, self.merge.weight.split(2), strict=True)
        weight = paddle.concat([output.weight @ half for output, half in halves])
        self.merge.bias.set_value(self.merge(biases))
        self.merge.weight.set_value(weight)
        self.paragraph_output = self.token_output = nn.Identity()


class DecoderLayer(nn.Layer):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.attention = CausalSelfAttention(Shape.of(settings))
        self.source_attention = HierarchicalAttention(settings)
        self.feed_forward = FeedForward(Shape.of(settings))

    def forward(
        self, states: Tensor, memory: Memory, cache: kernels.KeyValueCache | None
    ) -> tuple[Tensor, Tensor]:
        states, beta = self.source_attention(self.attention(states, cache), memory)
        return self.feed_forward(states), beta


class Decoder(Block):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(Shape.of(settings))
        width = settings.hidden_size
        self.register_buffer("positions", sinusoids(settings.max_position_embeddings, width))
        self.layers = nn.LayerList(DecoderLayer(settings) for _ in range(settings.dec_graph_layers))
        self.norm = Norm(width)

    def remember(self, encoded: Encoded, source: SourceBatch[Tensor]) -> list[Memory]:
        return [layer.source_attention.remember(encoded, source) for layer in self.layers]

    def forward(
        self,
        words: Tensor,
        steps: Tensor,
        memories: list[Memory],
        cache: kernels.KeyValueCache | None = None,
    ) -> tuple[Tensor, Tensor]:
        """The states, and the last layer's beta.

        `words` is [clusters, target length, width] or, with a cache, [clusters, beams, width].
        """
        states = self.drop(words + paddle.gather(self.positions, steps))
        for layer, memory in zip(self.layers, memories, strict=True):
            states, beta = layer(states, memory, cache)
        return self.norm(states), beta
