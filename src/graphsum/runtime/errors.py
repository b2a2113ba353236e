"""The failures that reach the user as one message, without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class GraphSumError(Exception):
    """The work could not go on: a full disk, a diverged loss, a dead worker."""

    exit_code = 1


class UserError(GraphSumError, ValueError):
    """A mistake in the input or the settings. The message names the place and the remedy."""

    exit_code = 2


class MissingPackageError(GraphSumError, ModuleNotFoundError):
    """A library that the work needs is not installed."""

    exit_code = 2


@contextmanager
def required_packages() -> Iterator[None]:
    """Add the remedy to the error of an import that finds no such package."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package in ("", "graphsum"):
            raise
        missing = MissingPackageError(
            f"{package} is not installed; `sh run_graphsum.sh install` or `pip install .` in "
            "GraphSum's folder installs all that it needs (see docs/install.md)"
        )
        missing.name = package
        raise missing from None
