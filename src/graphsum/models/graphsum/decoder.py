"""Section 3.2: decoder layers that attend to paragraphs, and through them to tokens."""

from dataclasses import dataclass

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import Source
from graphsum.kernels.layout import join_heads, size, split_heads
from graphsum.models.graphsum.encoder import Encoded
from graphsum.models.graphsum.equations import central_position, gaussian_bias, relations_at
from graphsum.models.layers import Block, CausalSelfAttention, FeedForward, Linear, Norm, sinusoids
from graphsum.settings.model import ModelSettings


@dataclass
class Memory:
    """The source as one decoder layer reads it, shared by every step and every beam."""

    paragraph_key: Tensor  # [clusters, heads, paragraphs, head width]
    paragraph_value: Tensor
    padding: Tensor  # [clusters, 1, 1, paragraphs]
    graph: Tensor
    tokens: kernels.TokenMemory

    def keep(self, clusters: Tensor) -> None:
        for name in ("paragraph_key", "paragraph_value", "padding", "graph"):
            setattr(self, name, paddle.gather(getattr(self, name), clusters))
        self.tokens.keep(clusters)


class GraphGuide(nn.Layer):
    """Predicts each query's central paragraph, and favours the paragraphs related to it."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        head_width = settings.hidden_size // settings.num_attention_heads
        self.hidden = Linear(head_width, head_width)
        self.score = Linear(head_width, 1, bias=False)
        self.max_paragraphs = settings.max_para_num
        self.sigma = settings.pos_win / 2

    def forward(self, query: Tensor, graph: Tensor) -> Tensor:
        """[clusters, heads, queries, head width] -> a bias of [clusters, heads, queries, paragraphs]"""
        score = self.score(paddle.tanh(self.hidden(query.flatten(1, 2))))
        relations = relations_at(central_position(score, self.max_paragraphs), graph)
        return gaussian_bias(relations, self.sigma).reshape([0, query.shape[1], -1, size(graph, 2)])


class HierarchicalAttention(Block):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        width = settings.hidden_size
        self.norm = Norm(width)
        self.paragraph_query = Linear(width, width)
        self.paragraph_key = Linear(width, width)
        self.paragraph_value = Linear(width, width)
        self.paragraph_output = Linear(width, width)
        self.guide = GraphGuide(settings) if settings.graph_decoder else None
        self.token_query = Linear(width, width)
        self.token_key = Linear(width, width)
        self.token_value = Linear(width, width)
        self.token_output = Linear(width, width)
        self.merge = Linear(2 * width, width)
        self.scale = (width // self.heads) ** -0.5

    def remember(self, encoded: Encoded, source: Source[Tensor]) -> Memory:
        key, value = self.token_key(encoded.tokens), self.token_value(encoded.tokens)
        return Memory(
            split_heads(self.paragraph_key(encoded.paragraphs), self.heads),
            split_heads(self.paragraph_value(encoded.paragraphs), self.heads),
            encoded.padding.unsqueeze(1),
            source.graph,
            kernels.TokenMemory(key, value, self.heads, source),
        )

    def paragraph_weights(self, normed: Tensor, memory: Memory) -> Tensor:
        """Equation 5: beta, as [clusters, heads, queries, paragraphs]."""
        query = split_heads(self.paragraph_query(normed) * self.scale, self.heads)
        scores = paddle.matmul(query, memory.paragraph_key, transpose_y=True) + memory.padding
        if self.guide is not None:
            scores = scores + self.guide(query, memory.graph)
        return F.softmax(scores)

    def forward(self, states: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        normed, rate = self.norm(states), self.attention_rate()
        beta = kernels.dropout(self.paragraph_weights(normed, memory), rate)
        global_context = self.paragraph_output(join_heads(beta @ memory.paragraph_value))
        local_context = self.token_output(
            memory.tokens.attend(self.token_query(normed), beta, rate)
        )
        merged = self.merge(paddle.concat([global_context, local_context], -1))  # equation 7
        return states + self.drop(merged), beta


class DecoderLayer(nn.Layer):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.attention = CausalSelfAttention(settings)
        self.source_attention = HierarchicalAttention(settings)
        self.feed_forward = FeedForward(settings)

    def forward(
        self, states: Tensor, memory: Memory, cache: kernels.BeamCache | None
    ) -> tuple[Tensor, Tensor]:
        states, beta = self.source_attention(self.attention(states, cache), memory)
        return self.feed_forward(states), beta


class Decoder(Block):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        width = settings.hidden_size
        self.register_buffer("positions", sinusoids(settings.max_position_embeddings, width))
        self.layers = nn.LayerList(DecoderLayer(settings) for _ in range(settings.dec_graph_layers))
        self.norm = Norm(width)

    def remember(self, encoded: Encoded, source: Source[Tensor]) -> list[Memory]:
        return [layer.source_attention.remember(encoded, source) for layer in self.layers]

    def forward(
        self,
        words: Tensor,
        steps: Tensor,
        memories: list[Memory],
        cache: kernels.BeamCache | None = None,
    ) -> tuple[Tensor, Tensor]:
        """The states, and the last layer's beta.

        `words` is [clusters, target length, width] or, with a cache, [clusters, beams, width].
        """
        states = self.drop(words + paddle.gather(self.positions, steps))
        for layer, memory in zip(self.layers, memories, strict=True):
            states, beta = layer(states, memory, cache)
        return self.norm(states), beta
