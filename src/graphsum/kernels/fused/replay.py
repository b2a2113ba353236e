"""Running a function's Python once, and from then on only the kernels that it called.

The function is given a stand-in for its tensor. Operators and plain arithmetic accept one, and note
their work. Nothing else does, so what cannot be recorded raises an error rather than go stale.
"""

import ctypes
import weakref
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import paddle
from paddle import Tensor

from graphsum.kernels.fused.build import load_operators

# Paddle 2 lacks it, and `build.py` beside this file must still be able to say so.
_run: Any = getattr(paddle._C_ops, "_run_custom_op", None)

Function = Callable[[Tensor], tuple[Tensor, ...]]
_TANH, _SIGMOID, _LOG = range(3)
_RECORDABLE = frozenset(
    f"graphsum_{name}"
    for name in (
        *("linear", "linear_relu", "linear_gelu", "norm", "split_heads", "interpolate_rows"),
        *("attend_past", "attend_segments", "attend_padded", "combine", "apply"),
    )
)


def run(operator: str, *arguments: Any) -> Any:
    """An operator's outputs: stand-ins, if it was given any."""
    for argument in arguments:
        if type(argument) is StandIn:
            return argument.tape.record(operator, arguments)
    return _run(operator, *arguments)


def unrecorded(function: Callable[[Tensor], Tensor], states: Any) -> Any:
    if type(states) is StandIn:
        return states.tape.call_back(function, states.tensor)
    return function(states)


class Replayed:
    """A function of tensors of one shape. It runs as it is, unless it can be recorded."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._tape: _Tape | None = None
        self._is_recordable = True

    def __call__(self, states: Tensor) -> tuple[Tensor, ...]:
        if self._tape and self._tape.serves(states):
            return self._tape.replay(states)
        if self._is_recordable:
            try:
                self._tape = _Tape(self._function, states)
                return self._tape.results()
            except Exception:  # a real fault is raised again below
                self._is_recordable = False
        return self._function(states)


class StandIn:
    """The arithmetic of a tensor, without its values."""

    def __init__(self, tensor: Tensor, tape: "_Tape") -> None:
        self.tensor, self.shape, self.tape = tensor, tensor.shape, tape
        tape.stand_ins.add(self)

    def __add__(self, other: Any) -> "StandIn":
        return run("graphsum_combine", self, self.tape.operand(other), False)[0]

    def __mul__(self, other: Any) -> "StandIn":
        return run("graphsum_combine", self, self.tape.operand(other), True)[0]

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: float) -> "StandIn":
        return self * -1 + other

    def __bool__(self) -> bool:
        raise TypeError("a recording cannot depend on values")

    def __eq__(self, _: object) -> bool:
        return bool(self)

    __hash__ = object.__hash__

    def square(self) -> "StandIn":
        return self * self

    def tanh(self) -> "StandIn":
        return run("graphsum_apply", self, _TANH)[0]

    def sigmoid(self) -> "StandIn":
        return run("graphsum_apply", self, _SIGMOID)[0]

    def log(self) -> "StandIn":
        return run("graphsum_apply", self, _LOG)[0]


class _Tape:
    def __init__(self, function: Function, states: Tensor) -> None:
        library = _library()
        self._address = ctypes.c_void_p(library.graphsum_new_recording())
        weakref.finalize(self, library.graphsum_delete_recording, self._address)
        self.stand_ins = weakref.WeakSet[StandIn]()
        self._constants: list[weakref.ref[Tensor]] = []
        self._numbers: dict[float, Tensor] = {}
        self._parts: list[Callable[[], object]] = []
        self._recorded = self._in_parts = 0
        self._input = states.clone()
        outputs: Any = function(StandIn(self._input, self))  # type: ignore[arg-type]
        self._outputs = [output.tensor for output in outputs]
        self._end_part()
        del outputs
        if self.stand_ins or not self.serves(states):
            raise TypeError("the function keeps a result, or makes a tensor of its own")

    def serves(self, states: Tensor) -> bool:
        """The work holds the constants' addresses, so none may have been replaced."""
        is_whole = all(constant() is not None for constant in self._constants)
        return is_whole and states.shape == self._input.shape

    def replay(self, states: Tensor) -> tuple[Tensor, ...]:
        _overwrite(self._input, states)
        for part in self._parts:
            part()
        return self.results()

    def results(self) -> tuple[Tensor, ...]:
        return tuple(output.clone() for output in self._outputs)

    def record(self, operator: str, arguments: tuple[Any, ...]) -> list[StandIn]:
        if operator not in _RECORDABLE:
            raise TypeError(f"{operator} cannot be recorded")
        constants = [argument for argument in arguments if isinstance(argument, Tensor)]
        if not all(constant.is_contiguous() for constant in constants):
            raise TypeError("an operator would read a passing copy")
        self._constants += map(weakref.ref, constants)
        tensors = [each.tensor if type(each) is StandIn else each for each in arguments]
        _library().graphsum_record(self._address)
        try:
            outputs = _run(operator, *tensors)
        finally:
            self._recorded = _library().graphsum_record(None)
        return [StandIn(output, self) for output in outputs]

    def operand(self, other: Any) -> Any:
        if not isinstance(other, int | float):
            return other
        if other not in self._numbers:
            self._numbers[other] = paddle.full([1], other, "float32")
        return self._numbers[other]

    def call_back(self, function: Callable[[Tensor], Tensor], states: Tensor) -> StandIn:
        self._end_part()
        result = function(states).clone()
        self._parts.append(lambda: _overwrite(result, function(states)))
        return StandIn(result, self)

    def _end_part(self) -> None:
        span = self._address.value, self._in_parts, self._recorded
        self._parts.append(partial(_run, "graphsum_replay", self._input, *span))
        self._in_parts = self._recorded


def _overwrite(kept: Tensor, new: Tensor) -> None:
    """At the same address, which Paddle's own copies do not promise."""
    new = new.contiguous()
    assert (new.shape, new.dtype) == (kept.shape, paddle.float32)
    ctypes.memmove(kept.data_ptr(), new.data_ptr(), 4 * int(kept.size))


@cache
def _library() -> ctypes.CDLL:
    library = load_operators()
    library.graphsum_new_recording.restype = ctypes.c_void_p
    return library
