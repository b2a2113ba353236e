"""What training and inference share: devices, workers, and running a model over batches.

Importing this does not import Paddle.
"""

from graphsum.runtime.devices import start_paddle, wants_gpu
from graphsum.runtime.startup import import_paddle, prepare_for_paddle

__all__ = ["import_paddle", "prepare_for_paddle", "start_paddle", "wants_gpu"]
