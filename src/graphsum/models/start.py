"""Making a process ready for networks: its device, its threads and its form of the kernels.

Importing this does not import Paddle.
"""

import os
from typing import TYPE_CHECKING

from graphsum.runtime.cpu import usable_cores
from graphsum.runtime.devices import choose_device
from graphsum.settings.run import Hardware

if TYPE_CHECKING:
    from graphsum.runtime.workers import ProcessGroup

_threads: int | None = None


def start_paddle(
    use_cuda: bool | None = None, threads: int | None = None, gpu: int | None = None
) -> int | None:
    """Returns the card, or None for the CPU. Without `gpu`, Paddle stays on its card."""
    global _threads  # noqa: PLW0603
    gpu = choose_device(use_cuda, gpu)
    import paddle

    from graphsum import kernels

    _threads = threads or usable_cores()
    # Two pools of threads would fight for the cores, so Paddle gets them only if it does the work.
    paddle.base.core.set_num_threads(1 if kernels.fuse_if_possible(_threads) else _threads)
    return gpu


def threads_in_use() -> int | None:
    """Those of the last `start_paddle`."""
    return _threads


def start_worker(hardware: Hardware) -> "ProcessGroup":
    """Start on this worker's card or share of the cores, and join the other workers."""
    share = max(1, usable_cores() // int(os.environ.get("PADDLE_LOCAL_SIZE", "1")))
    gpu = int(os.environ.get("FLAGS_selected_gpus", "0").partition(",")[0])  # noqa: SIM112
    start_paddle(hardware.use_cuda, hardware.threads or share, gpu)
    from graphsum.runtime.workers import ProcessGroup

    return ProcessGroup()
