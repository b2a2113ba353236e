"""Ctrl-C and SIGTERM, put off until the update in hand is finished and saved."""

import signal
from typing import Any


class StopRequest:
    """While entered, the first signal is only noted. A second one acts as it normally would."""

    def __init__(self) -> None:
        self.requested = False
        self.exit_code = 128 + signal.SIGTERM
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> "StopRequest":
        for number in (signal.SIGINT, signal.SIGTERM):
            self._previous[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _note(self, number: int, _: object) -> None:
        self.requested, self.exit_code = True, 128 + number
        self.__exit__()
