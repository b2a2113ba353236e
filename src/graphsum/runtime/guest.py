"""Leaving a program that calls GraphSum as it was found."""

import ctypes
import logging
import os
import random
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

_CATCHABLE = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}
_SIGACTION_BYTES = 256  # more than any system's `struct sigaction`


@contextmanager
def side_effects_undone() -> Iterator[None]:
    """For an import that sets variables, signal handlers and the root logger, and draws numbers."""
    environment, draws = dict(os.environ), random.getstate()
    root = logging.root
    level, handlers, propagate = root.level, list(root.handlers), root.propagate
    # Python's `signal` module sees only the handlers that Python has set.
    sigaction = ctypes.CDLL(None).sigaction
    actions = {number: ctypes.create_string_buffer(_SIGACTION_BYTES) for number in _CATCHABLE}
    for number, action in actions.items():
        sigaction(number, None, action)
    try:
        yield
    finally:
        for number, action in actions.items():
            sigaction(number, action, None)
        root.setLevel(level)
        root.handlers[:], root.propagate = handlers, propagate
        random.setstate(draws)
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment.items() - os.environ.items())


@contextmanager
def default_variables(values: Mapping[str, str]) -> Iterator[None]:
    """Set those that the environment lacks, until the block ends."""
    added = {name: value for name, value in values.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
