"""LSTMs, for the systems that came before the Transformer."""

from typing import NamedTuple

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.kernels.layout import unpack
from graphsum.models.layers import Linear


class LstmState(NamedTuple):
    hidden: Tensor  # [rows, layers, width]
    cell: Tensor

    def of_rows(self, rows: Tensor) -> "LstmState":
        return LstmState(paddle.gather(self.hidden, rows), paddle.gather(self.cell, rows))


class LstmLayer(nn.Layer):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.from_input = Linear(inputs, 4 * width)
        self.recurrent_weight = self.create_parameter([width, 4 * width])

    def forward(self, inputs: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        weights = self.from_input.weight, self.from_input.bias, self.recurrent_weight
        return kernels.lstm(inputs, *weights, hidden, cell)


class Lstm(nn.Layer):
    """Padding comes last in each row, so it changes no state that is read."""

    def __init__(self, inputs: int, width: int, layers: int = 1) -> None:
        super().__init__()
        self.layers = nn.LayerList(LstmLayer(width if n else inputs, width) for n in range(layers))
        self.width = width

    def start(self, hidden: Tensor) -> LstmState:
        """Every layer begins from `hidden`, [rows, width], with an empty cell."""
        stacked = paddle.stack([hidden] * len(self.layers), 1)
        return LstmState(stacked, paddle.zeros_like(stacked))

    def forward(self, inputs: Tensor, state: LstmState | None = None) -> tuple[Tensor, LstmState]:
        """[rows, steps, inputs] -> [rows, steps, width], and the state after the last step."""
        state = state or self.start(paddle.zeros([len(inputs), self.width]))
        last = []
        for number, layer in enumerate(self.layers):
            first = (paddle.assign(part[:, number]) for part in state)
            inputs, cell = layer(inputs, *first)
            last.append((inputs[:, -1], cell))
        return inputs, LstmState(*(paddle.stack(parts, 1) for parts in zip(*last, strict=True)))


def at_steps(states: Tensor, steps: Tensor) -> Tensor:
    """The chosen steps of each row: [rows, all steps, width] and [rows, n] -> [rows, n, width]"""
    rows, length, _ = states.shape
    return unpack(states.flatten(0, 1), steps + length * paddle.arange(rows).unsqueeze(1))


def at_end(states: Tensor, lengths: Tensor) -> Tensor:
    """[rows, steps, width] -> [rows, width]"""
    return at_steps(states, paddle.clip(lengths - 1, min=0).unsqueeze(1)).squeeze(1)


class BiLstm(nn.Layer):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.onward, self.reverse = Lstm(inputs, width // 2), Lstm(inputs, width // 2)

    def forward(self, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Each step's states, and the two directions' last ones."""
        steps = paddle.arange(inputs.shape[1])
        mirrored = paddle.clip(lengths.unsqueeze(1) - 1 - steps, min=0)
        onward, back = self.onward(inputs)[0], self.reverse(at_steps(inputs, mirrored))[0]
        last = paddle.concat([at_end(onward, lengths), at_end(back, lengths)], -1)
        return paddle.concat([onward, at_steps(back, mirrored)], -1), last
