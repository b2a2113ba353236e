"""The failures that reach the user as one message, without a traceback."""


class GraphSumError(Exception):
    """The work could not go on: a full disk, a diverged loss, a dead worker."""

    exit_code = 1


class UserError(GraphSumError, ValueError):
    """A mistake in the input or the settings. The message names the place and the remedy."""

    exit_code = 2
