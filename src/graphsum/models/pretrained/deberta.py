"""DeBERTa-v3 (He et al. 2021), for reading only. Its attention knows distances, not positions."""

import math

import numpy as np
import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import Array, SourceBatch
from graphsum.kernels.layout import padding_bias, unpack
from graphsum.models.layers import Attention, EncoderLayer, LayerNorm, TransformerConfig
from graphsum.settings.pretrained import DebertaConfig

TERMS = 3  # of a score: content to content, content to distance, and distance to content


class Deberta(nn.Layer):
    def __init__(self, stored: DebertaConfig) -> None:
        super().__init__()
        sizes = stored.width, stored.heads, stored.inner, stored.activation
        config = TransformerConfig(
            *sizes, 0.0, 0.0, None, post_norm=True, norm_epsilon=stored.layer_norm_eps
        )
        self.stored = stored
        self.words = nn.Embedding(stored.vocab_size, config.width)
        self.word_norm = LayerNorm(config.width, config.norm_epsilon)
        self.distances = Distances(2 * stored.position_buckets, config)
        self.layers = nn.LayerList(
            EncoderLayer(DisentangledAttention(config, self.distances), config)
            for _ in range(stored.layers)
        )

    def forward(self, source: SourceBatch[Tensor]) -> Tensor:
        length = source.grid.shape[-1]
        rows = paddle.to_tensor(distance_rows(np.arange(1 - length, length + 1), self.stored))
        states = self.word_norm(self.words(source.tokens))
        for layer in self.layers:
            states = layer(states, source, rows)
        return states


class Distances(nn.Layer):
    """One table for all layers."""

    def __init__(self, rows: int, config: TransformerConfig) -> None:
        super().__init__()
        self.table = nn.Embedding(rows, config.width)
        self.norm = LayerNorm(config.width, config.norm_epsilon)


def distance_rows(distances: Array, stored: DebertaConfig) -> Array:
    """Each near distance has its own row of the table. Far ones share rows, on a log scale."""
    buckets, near = stored.position_buckets, stored.position_buckets // 2
    size = np.abs(distances)
    share = np.log(np.maximum(size, near) / near) / np.log((stored.positions - 1) / near)
    bucket = np.where(size <= near, size, near + np.ceil(share * (near - 1)))
    return np.clip(buckets + np.sign(distances) * bucket, 0, 2 * buckets - 1).astype(np.int64)


class DisentangledAttention(Attention):
    """Equation 4: q_i·k_j + q_i·K(i - j) + k_j·Q(i - j), over packed tokens."""

    def __init__(self, config: TransformerConfig, distances: Distances) -> None:
        super().__init__(config)
        self.distances = distances

    def prepare_for_decoding(self, int8: bool) -> None:
        """No text changes K and Q, so they are made once: [distances, width], already scaled."""
        table = self.distances.norm(self.distances.table.weight)
        scale = math.sqrt(TERMS * table.shape[-1] / self.heads)
        self.projected = self.key(table) / scale, self.query(table) / scale

    def forward(self, states: Tensor, source: SourceBatch[Tensor], rows: Tensor) -> Tensor:
        """`rows` are those of the distances from 1 - length to length."""
        grid = source.grid.flatten(0, 1)
        query, key, value = (unpack(part, grid) for part in self.project(states))
        keys, queries = self.projected
        # Read backwards, a row of distances lies in the order of the keys.
        backwards = rows.flip(0).roll(-1)
        tables = paddle.gather(keys, backwards), paddle.gather(queries, rows)
        padding = padding_bias(source.lengths.reshape([-1, 1, 1]), grid.shape[1])
        bias = kernels.relative_scores(query, key, tables, self.heads) + padding
        context = kernels.attention(query / math.sqrt(TERMS), key, value, self.heads, bias, 0.0)
        context = paddle.gather(context.flatten(0, 1), source.slots)
        return self.add_residual(states, self.output(context))
