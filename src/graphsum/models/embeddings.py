"""Ids and positions to vectors, and states back to logits."""

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.kernels.layout import size
from graphsum.models.layers import Block, Norm
from graphsum.models.shape import Shape
from graphsum.settings.pretrained import PretrainedConfig


def sinusoids(rows: int, width: int) -> Tensor:
    """Sine at even and cosine at odd columns."""
    angles = np.arange(rows)[:, None] * 10_000.0 ** (-np.arange(0, width, 2) / width)
    table = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(rows, width)
    return paddle.to_tensor(table.astype(np.float32))


class LearnedPlaces(Block):
    """How BERT and BART begin: add a learned position, and normalise."""

    def __init__(self, shape: Shape, config: PretrainedConfig) -> None:
        super().__init__(shape)
        self.table = nn.Embedding(config.first_row + config.positions, shape.width)
        self.norm = Norm(shape.width, shape.epsilon)
        self.first_row = config.first_row

    def forward(self, words: Tensor, positions: Tensor) -> Tensor:
        return self.drop(self.norm(words + self.table(positions + self.first_row)))


class WordEmbedding(nn.Layer):
    def __init__(self, shape: Shape, ids: int, pad_id: int | None, shared: bool = True) -> None:
        super().__init__()
        width, normal = shape.width, shape.small_normal()
        self.weight = self.create_parameter([ids, width], default_initializer=normal)
        self.output_weight = None
        if not shared:
            self.output_weight = self.create_parameter([width, ids], default_initializer=normal)
        self.output_bias = self.create_parameter([ids], is_bias=True)
        self.pad_id = pad_id
        self.scale = 1.0 if shape.norm_last else width**0.5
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
