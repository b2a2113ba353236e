"""Ids and positions to vectors, and states back to logits."""

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.kernels.layout import size
from graphsum.models.initializers import truncated_normal
from graphsum.models.layers import Block, LayerNorm, TransformerConfig
from graphsum.settings.pretrained import PretrainedConfig
from graphsum.settings.systems import ModelSettings
from graphsum.text import Tokenizer


def sinusoids(rows: int, width: int) -> Tensor:
    """Sine at even and cosine at odd columns."""
    angles = np.arange(rows)[:, None] * 10_000.0 ** (-np.arange(0, width, 2) / width)
    table = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(rows, width)
    return paddle.to_tensor(table.astype(np.float32))


class LearnedPositions(Block):
    """How BERT and BART begin: add a learned position, and normalise."""

    def __init__(self, config: TransformerConfig, pretrained: PretrainedConfig) -> None:
        super().__init__(config)
        self.first_position = pretrained.first_position
        self.table = nn.Embedding(self.first_position + pretrained.positions, config.width)
        self.norm = LayerNorm(config.width, config.norm_epsilon)

    def forward(self, words: Tensor, positions: Tensor) -> Tensor:
        return self.drop(self.norm(words + self.table(positions + self.first_position)))


class WordEmbedding(nn.Layer):
    """Ids to vectors, and states back to logits."""

    def __init__(
        self,
        ids: int,
        width: int,
        *,
        scale: float = 1.0,
        init_std: float | None = None,
        pad_id: int | None = None,
        tied: bool = True,
    ) -> None:
        super().__init__()
        self.initializer = normal = truncated_normal(init_std)
        self.weight = self.create_parameter([ids, width], default_initializer=normal)
        self.output_weight = None
        if not tied:
            self.output_weight = self.create_parameter([width, ids], default_initializer=normal)
        self.output_bias = self.create_parameter([ids], is_bias=True)
        self.pad_id, self.scale = pad_id, scale
        self._packed: Tensor | None = None

    @classmethod
    def from_scratch(
        cls, settings: ModelSettings, tokenizer: Tokenizer, width: int
    ) -> "WordEmbedding":
        return cls(
            tokenizer.size,
            width,
            scale=width**0.5,
            init_std=settings.initializer_range,
            pad_id=tokenizer.pad_id,
            tied=settings.weight_sharing,
        )

    def forward(self, ids: Tensor) -> Tensor:
        return F.embedding(ids, self.weight, padding_idx=self.pad_id) * self.scale

    def logits(self, states: Tensor) -> Tensor:
        if self._packed is None:
            return paddle.matmul(states, self._table(), transpose_y=True) + self.output_bias
        return kernels.linear(states, self._packed, self.output_bias)

    def log_probs(self, states: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """log p(label) and the vocabulary's mean log p, without keeping the logits."""
        rows, shape = states.flatten(0, 1), [-1, size(labels, 1)]
        at_label, mean = kernels.label_log_probs(
            rows, self._table(), self.output_bias, labels.flatten()
        )
        return at_label.reshape(shape), mean.reshape(shape)

    def prepare_for_decoding(self, int8: bool) -> None:
        self._packed = kernels.pack_weight(self._table(), transposed=True, int8=int8)

    def _table(self) -> Tensor:
        return self.weight if self.output_weight is None else self.output_weight.t()
