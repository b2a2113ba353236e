"""What training and inference share: devices, workers, and running a model over batches.

Importing this does not import Paddle.
"""

from graphsum.host.paddle_state import import_paddle, paddle_turn, prepare_for_paddle
from graphsum.runtime.devices import start_paddle, wants_gpu

__all__ = ["import_paddle", "paddle_turn", "prepare_for_paddle", "start_paddle", "wants_gpu"]
