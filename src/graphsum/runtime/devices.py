"""Choosing the device, the threads and the kernels of this process."""

from graphsum.errors import UserError
from graphsum.host.cpu import usable_cores
from graphsum.runtime.startup import import_paddle


def wants_gpu(use_cuda: bool | None, workers: int = 1) -> bool:
    """Whether to compute on GPUs, after checking that there is one for each worker."""
    if use_cuda is False:
        return False
    import_paddle()
    import paddle

    gpus = paddle.device.cuda.device_count() if paddle.is_compiled_with_cuda() else 0
    if use_cuda and not gpus:
        cause = "finds no GPU" if paddle.is_compiled_with_cuda() else "is the CPU build"
        raise UserError(
            f"use_cuda is true, but this PaddlePaddle {cause}; pass --use_cuda false, "
            "or see docs/install.md"
        )
    if 0 < gpus < workers:
        raise UserError(f"workers is {workers}, but there are {gpus} GPUs; lower it")
    return gpus > 0


def start_paddle(use_cuda: bool | None = None, threads: int | None = None, gpu: int = 0) -> None:
    """Choose the device and the kernels of this process."""
    import_paddle()
    import paddle

    from graphsum import kernels

    on_gpu = wants_gpu(use_cuda)
    paddle.set_device(f"gpu:{gpu}" if on_gpu else "cpu")
    threads = threads or usable_cores()
    # Two pools of threads would fight for the cores, so Paddle gets them only if it does the work.
    paddle.base.core.set_num_threads(1 if kernels.fuse_if_possible(threads) else threads)
