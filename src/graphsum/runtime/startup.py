"""Importing Paddle, quietly and quickly."""

import gc
import logging
import os
import sys
import warnings

from graphsum.host.cpu import cpu_description


def prepare_for_paddle() -> None:
    """Make Paddle quiet, exact and fast. That must be arranged before its first import."""
    os.environ.setdefault("GLOG_minloglevel", "2")
    # TF32 rounds products to 10 bits on an A100, and the summaries would not be the release's.
    os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")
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
