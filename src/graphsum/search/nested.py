"""The tensors inside nested objects, as the flat list that a static graph takes."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any, TypeVar

from paddle import Tensor, nn, pir

T = TypeVar("T")


class Slot:
    """Stands for a tensor, in a structure that is kept without its contents."""


def map_tensors(convert: Callable[[Any], Any], value: Any) -> Any:
    """A copy with each tensor converted. Layers are shared, and keep their weights."""
    if isinstance(value, Tensor | pir.Value | Slot):
        return convert(value)
    if isinstance(value, dict):
        return {key: map_tensors(convert, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        build = getattr(value, "_make", type(value))  # a named tuple has its own way
        return build([map_tensors(convert, item) for item in value])
    if isinstance(value, nn.Layer) or not hasattr(value, "__dict__"):
        return value
    copied = copy(value)
    vars(copied).update(map_tensors(convert, vars(value)))
    return copied


def tensors_of(value: object) -> list[Tensor]:
    found: list[Tensor] = []
    map_tensors(found.append, value)
    return found


def with_tensors(value: T, tensors: Iterable[Tensor]) -> T:
    """The inverse of `tensors_of`."""
    remaining = iter(tensors)
    return map_tensors(lambda _: next(remaining), value)


def emptied(value: T) -> T:
    return map_tensors(lambda _: Slot(), value)
