"""Starting Paddle: its environment, the device and the threads."""

import gc
import logging
import os
import sys
import warnings
from pathlib import Path

from graphsum.errors import UserError
from graphsum.settings.base import usable_cores


def prepare_for_paddle() -> None:
    """Make Paddle quiet and its BLAS fast. Both must be arranged before its first import."""
    os.environ.setdefault("GLOG_minloglevel", "2")
    processor = cpu_description()
    if "AuthenticAMD" in processor and "avx2" in processor:
        os.environ.setdefault("MKL_DEBUG_CPU_TYPE", "5")  # or MKL takes its slowest path
    for message in ("No ccache found", "Tensor do not have 'place' interface"):
        warnings.filterwarnings("ignore", message=message)
    logging.getLogger().addFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    """Paddle warns of every static graph that has an input without a gradient."""
    return record.msg != "input provided by inputs has no use"


def import_paddle() -> None:
    prepare_for_paddle()
    if "paddle" in sys.modules:
        return
    root, collecting = logging.getLogger(), gc.isenabled()
    level = root.level
    gc.disable()  # it makes a great many objects that stay, and looking through them is slow
    try:
        import paddle  # noqa: F401
    finally:
        gc.freeze()
        if collecting:
            gc.enable()
    root.setLevel(level)  # Paddle sets it to INFO


def cpu_description() -> str:
    """The first core's entry in /proc/cpuinfo; empty where there is none."""
    path = Path("/proc/cpuinfo")
    return path.read_text().partition("\n\n")[0] if path.exists() else ""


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
