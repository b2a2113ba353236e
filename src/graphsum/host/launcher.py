"""Whether this process is one of several workers. Every command asks, so it imports little."""

import os

SUPERVISOR_VARIABLE = "GRAPHSUM_SUPERVISOR"


def started_by_launcher() -> bool:
    """Whether this is a worker of paddle.distributed.launch, or of `train --workers`."""
    return "PADDLE_TRAINER_ID" in os.environ


def is_supervised() -> bool:
    """Whether this is a worker of `train --workers`."""
    return SUPERVISOR_VARIABLE in os.environ


def is_first_process() -> bool:
    return os.environ.get("PADDLE_TRAINER_ID", "0") == "0"
