"""Notes and progress bars. Both go to standard error, which leaves standard output to results."""

import logging
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from graphsum.display.escaping import for_terminal

log = logging.getLogger("graphsum")


@cache
def _console() -> Console:
    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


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


def show_notes(verbose: bool = False, log_file: Path | None = None) -> None:
    """Print what the package logs, and append it to `log_file`."""
    for handler in log.handlers:
        handler.close()
    log.handlers = [_AboveProgressBars()]
    if log_file:
        log_file.parent.mkdir(parents=True, exist_ok=True)
        log.addHandler(_LogFile(log_file, encoding="utf-8", errors="backslashreplace"))
    log.setLevel(logging.DEBUG if verbose else logging.INFO)
    log.propagate = False


def send_notes_to(file: TextIO) -> None:
    """Write notes and bars there instead."""
    _console().file = file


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
