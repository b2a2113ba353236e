"""Ctrl-C and SIGTERM, put off until the update in hand is finished and saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from graphsum.errors import GraphSumError

_STOPPING = signal.SIGINT, signal.SIGTERM


class StopRequest:
    """While entered, the first signal is only noted. A second one acts as it normally would."""

    def __init__(self) -> None:
        self.requested = False
        self.exit_code = 128 + signal.SIGTERM
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> "StopRequest":
        if threading.current_thread() is threading.main_thread():  # no other gets signals
            for number in _STOPPING:
                if signal.getsignal(number) is not None:  # or Python could not put it back
                    self._previous[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _note(self, number: int, _: object) -> None:
        self.requested, self.exit_code = True, 128 + number
        self.__exit__()


@contextmanager
def signal_passed_on() -> Iterator[None]:
    """A signal that stopped the training was meant for the whole program, which now gets it."""
    try:
        yield
    except GraphSumError as error:
        if (number := error.exit_code - 128) in _STOPPING:
            signal.raise_signal(number)
        raise
