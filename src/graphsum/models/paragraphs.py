"""Between tokens and their paragraphs."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import MASKED, padding_bias, size, unpack
from graphsum.models.config import TransformerConfig
from graphsum.models.layers import Block, LayerNorm, Linear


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
