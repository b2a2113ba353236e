"""Whether Paddle's launcher started this process. Every command asks, so it imports little."""

import os


def started_by_launcher() -> bool:
    """Whether this is a worker of paddle.distributed.launch."""
    return "PADDLE_TRAINER_ID" in os.environ


def is_first_process() -> bool:
    return os.environ.get("PADDLE_TRAINER_ID", "0") == "0"
