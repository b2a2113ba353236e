"""Notes and progress bars. Both go to standard error, which leaves standard output to results."""

import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TextIO, cast

from graphsum.runtime.escaping import for_terminal
from graphsum.runtime.guest import side_effects_undone

with side_effects_undone():  # rich draws a random number, and the calling program may have a seed
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TextColumn,
        TimeElapsedColumn,
        TimeRemainingColumn,
    )

log = logging.getLogger("graphsum")


class _NoteStream:
    """Drops what it cannot write: a closed terminal or pipe is no reason to lose the work."""

    target: TextIO | None = None  # in place of standard error

    @property
    def _stream(self) -> TextIO:
        # While a bar is drawn, rich replaces sys.stderr with a proxy that leads back here.
        return self.target or getattr(sys.stderr, "rich_proxied_file", sys.stderr)

    @property
    def encoding(self) -> str:
        return getattr(self._stream, "encoding", "utf-8")

    def isatty(self) -> bool:
        return bool(self._stream and self._stream.isatty())

    def write(self, text: str) -> None:
        with suppress(OSError):
            if self._stream:  # there is none after `2>&-`
                self._stream.write(text)
                self._stream.flush()

    def flush(self) -> None:
        """`write` has done it."""


NOTES = _NoteStream()


@cache
def _console() -> Console:
    file = cast(TextIO, NOTES)
    return Console(file=file, markup=False, emoji=False, highlight=False, soft_wrap=True)


class _AboveProgressBars(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _console().print(for_terminal(self.format(record)))


class _LogFile(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """A log that cannot be written is no reason to lose the work."""
        error = sys.exc_info()[1]
        log.removeHandler(self)
        with suppress(OSError):
            self.close()
        reason = error.strerror if isinstance(error, OSError) else error
        log.warning(f"{self.baseFilename}: {reason}; going on without this log")


def show_notes() -> None:
    """Print what the package logs, and nothing of its libraries. It is for the command."""
    log.handlers, log.propagate = [_AboveProgressBars()], False
    log.setLevel(logging.INFO)
    for library in ("gensim", "pdfminer", "trafilatura"):
        logging.getLogger(library).setLevel(logging.CRITICAL)


@contextmanager
def more_notes(verbose: bool, log_file: Path | None) -> Iterator[None]:
    """Until the block ends, print every note if `verbose`, and append the notes to `log_file`."""
    with ExitStack() as stack:
        handlers: list[logging.Handler] = []
        if log_file:
            log_file.parent.mkdir(parents=True, exist_ok=True)
            handlers.append(_LogFile(log_file, encoding="utf-8", errors="backslashreplace"))
        if verbose or log_file:
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.DEBUG if verbose else logging.INFO)
        if verbose and not log.hasHandlers():
            handlers.append(_AboveProgressBars())
        for handler in handlers:
            log.addHandler(stack.enter_context(closing(handler)))
            stack.callback(log.removeHandler, handler)
        yield


def progress_bar(visible: bool = True) -> Progress:
    """A bar with the time left, drawn only on a terminal."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        console=_console(),
        transient=True,
        redirect_stdout=False,
        disable=not (visible and _console().is_terminal),
    )
