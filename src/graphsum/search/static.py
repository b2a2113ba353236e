"""A search step as one static graph, so that a GPU does not wait for Python between operators."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import partial
from typing import Any, TypeVar

import paddle
from paddle import Tensor, nn, pir
from paddle.static import InputSpec

from graphsum.models.contract import TraceableDecoding
from graphsum.runtime.static import static_graph
from graphsum.search.steps import Move, Proposals, likeliest, without_end

T = TypeVar("T")


class StaticStep:
    """`eager_step` for one model and beam size, with any number and size of clusters.

    `sample` has made its first step, which gives the past its structure.
    """

    def __init__(self, sample: TraceableDecoding, beams: int, end_id: int, count: int) -> None:
        memory, past = _any_shapes(sample.memory), _any_shapes(sample.past)
        tokens, rows = InputSpec([None, beams], "int64"), InputSpec([None], "int64")
        specs = [memory, past, rows, tokens, InputSpec([None], "float32")]
        self._step = _graph(partial(_step, emptied(sample), end_id, count), specs)
        # Apart from the step, which would otherwise copy the whole memory every time.
        self._select = _graph(_select, [memory, rows])

    def __call__(self, decoding: TraceableDecoding, move: Move) -> Proposals:
        assert move.parents is not None
        memory = tensors_of(decoding.memory)
        if move.clusters is not None:
            memory = self._select([memory, paddle.to_tensor(move.clusters)])
            decoding.memory = with_tensors(decoding.memory, memory)
        parents, tokens = paddle.to_tensor(move.parents), paddle.to_tensor(move.tokens)
        too_short = paddle.to_tensor(move.too_short, "float32")
        past, *proposals = self._step(
            [memory, tensors_of(decoding.past), parents, tokens, too_short]
        )
        decoding.past = with_tensors(decoding.past, past)
        return Proposals(*proposals)


def _step(
    structure: TraceableDecoding,
    end_id: int,
    count: int,
    memory: list[Tensor],
    past: list[Tensor],
    parents: Tensor,
    tokens: Tensor,
    too_short: Tensor,
) -> tuple[list[Tensor], Tensor, Tensor, Tensor]:
    decoding = emptied(structure)
    decoding.memory = with_tensors(structure.memory, memory)
    decoding.past = with_tensors(structure.past, past)
    decoding.reorder(parents, None)
    logits, attention = decoding.step(tokens)
    log_probs, ids = likeliest(without_end(logits, too_short, end_id), count)
    return tensors_of(decoding.past), log_probs, ids, attention


def _select(memory: list[Tensor], clusters: Tensor) -> list[Tensor]:
    return [paddle.gather(tensor, clusters) for tensor in memory]


class _Traced(nn.Layer):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.function = function
        self.eval()  # or Paddle would build a backward pass too

    def forward(self, inputs: list[Any]) -> Any:
        return self.function(*inputs)


def _graph(function: Callable[..., Any], specs: list[Any]) -> nn.Layer:
    """It takes the function's arguments as one list."""
    return static_graph(_Traced(function), [specs])


def _any_shapes(value: object) -> list[InputSpec]:
    return [InputSpec([None] * tensor.ndim, tensor.dtype) for tensor in tensors_of(value)]


class _Slot:
    """Stands for a tensor, in a nested object that is kept without its contents."""


def _map_tensors(convert: Callable[[Any], Any], value: Any) -> Any:
    """A copy with each tensor converted. Layers are shared, and keep their weights."""
    if isinstance(value, Tensor | pir.Value | _Slot):
        return convert(value)
    if isinstance(value, dict):
        return {key: _map_tensors(convert, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        build = getattr(value, "_make", type(value))  # a named tuple has its own way
        return build([_map_tensors(convert, item) for item in value])
    if isinstance(value, nn.Layer) or not hasattr(value, "__dict__"):
        return value
    copied = copy(value)
    vars(copied).update(_map_tensors(convert, vars(value)))
    return copied


def tensors_of(value: object) -> list[Tensor]:
    """The tensors inside nested objects, as the flat list that a static graph takes."""
    found: list[Tensor] = []
    _map_tensors(found.append, value)
    return found


def with_tensors(value: T, tensors: Iterable[Tensor]) -> T:
    """The inverse of `tensors_of`."""
    remaining = iter(tensors)
    return _map_tensors(lambda _: next(remaining), value)


def emptied(value: T) -> T:
    return _map_tensors(lambda _: _Slot(), value)
