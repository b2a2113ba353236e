"""Standard output and error, whatever the locale and wherever they lead."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, TextIO, cast

from graphsum.runtime.escaping import for_terminal
from graphsum.runtime.files import writing

STANDARD_OUTPUT = "standard output"


@contextmanager
def standard_streams() -> Iterator[None]:
    """While entered, any text can be printed, and a failure to print says where it happened."""
    _accept_any_text(sys.stdout, "surrogateescape")
    _accept_any_text(sys.stderr, "backslashreplace")
    with redirect_stdout(cast(TextIO, _Named(sys.stdout)) if sys.stdout else None):
        yield
        print(end="", flush=True)  # at exit, a failure could no longer be reported


def print_error(message: str) -> None:
    with suppress(OSError):
        if sys.stderr:  # there is none after `2>&-`
            print(for_terminal(f"graphsum: {message}"), file=sys.stderr, flush=True)


def discard_output(stream: TextIO | None = None) -> None:
    """After a failure to print, keep the flush at exit quiet."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), (stream or sys.stdout).fileno())


def flush_notes() -> None:
    """Notes that nobody is left to read must not change the exit status."""
    try:
        if sys.stderr:
            sys.stderr.flush()
    except OSError:
        discard_output(sys.stderr)


def _accept_any_text(stream: TextIO, errors: str) -> None:
    """UTF-8, unless a terminal or PYTHONIOENCODING asks for something other than ASCII."""
    if isinstance(stream, io.TextIOWrapper):
        chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
        if chosen and codecs.lookup(stream.encoding).name not in ("ascii", "utf-8"):
            stream.reconfigure(errors="backslashreplace")
        else:
            stream.reconfigure(encoding="utf-8", errors=errors)


class _Named:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with writing(STANDARD_OUTPUT):
            return self._stream.write(text)

    def flush(self) -> None:
        with writing(STANDARD_OUTPUT):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
