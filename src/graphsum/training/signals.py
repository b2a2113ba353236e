"""Ctrl-C, SIGTERM and SIGHUP, put off until the update in hand is finished and saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from graphsum.runtime.errors import GraphSumError
from graphsum.runtime.processes import when_orphaned

_STOPPING = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


class StopRequest:
    """While entered, a signal or the parent's death is only noted.

    A second Ctrl-C or SIGTERM acts as it normally would. A hang-up and the parent's death never
    count as a second: they often come together, or with the first.
    """

    def __init__(self) -> None:
        self.requested = False
        self.exit_code = 128 + signal.SIGTERM
        self._until_exit, self._until_first = ExitStack(), ExitStack()

    def __enter__(self) -> "StopRequest":
        self._until_exit.enter_context(when_orphaned(self._request))
        if threading.current_thread() is threading.main_thread():  # no other gets signals
            self._catch(signal.SIGINT, self._until_first)
            self._catch(signal.SIGTERM, self._until_first)
            if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
                self._catch(signal.SIGHUP, self._until_exit)
        return self

    def __exit__(self, *_: object) -> None:
        self._until_first.close()
        self._until_exit.close()

    def _catch(self, number: int, until: ExitStack) -> None:
        if signal.getsignal(number) is not None:  # or Python could not put it back
            until.callback(signal.signal, number, signal.signal(number, self._note))

    def _request(self) -> None:
        self.requested = True

    def _note(self, number: int, _: object) -> None:
        self.requested, self.exit_code = True, 128 + number
        if number != signal.SIGHUP:
            self._until_first.close()


@contextmanager
def signal_passed_on() -> Iterator[None]:
    """A signal that stopped the training was meant for the whole program, which now gets it."""
    try:
        yield
    except GraphSumError as error:
        if (number := error.exit_code - 128) in _STOPPING:
            signal.raise_signal(number)
        raise
