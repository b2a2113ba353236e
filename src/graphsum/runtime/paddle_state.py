"""Importing and using Paddle: quietly, quickly, and without a trace in the calling program."""

import gc
import logging
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from graphsum.runtime.cpu import cpu_description
from graphsum.runtime.errors import UserError, required_packages
from graphsum.runtime.folders import can_write, in_home, private_temporary_folder
from graphsum.runtime.guest import default_variables, side_effects_undone

# Paddle's mode, device and random state, and our choice of kernels, hold for a whole process.
_LOCK = threading.RLock()
_kept_alive: list[object] = []
_HEAP_VARIABLE = "GRAPHSUM_KEEP_HEAP"
_NO_DRIVER = (
    "this PaddlePaddle is a GPU build, and does not load without NVIDIA's driver (libcuda.so.1); "
    "run on a machine with a GPU, or give this one the CPU build in an environment of its own: "
    "GRAPHSUM_VENV=.venv-cpu GRAPHSUM_PADDLE=cpu sh run_graphsum.sh (see docs/install.md)"
)


def prepare_for_paddle() -> None:
    """Make Paddle quiet, exact and fast for good. It is for a program that owns its process."""
    for name, value in _variables().items():
        os.environ.setdefault(name, value)
    _hide_warnings()
    logging.root.addFilter(_is_relevant)


def allow_heap_tuning() -> None:
    """Let the fused kernels keep freed memory, here and in the processes that this one starts.

    It is for a program that owns its process. GRAPHSUM_KEEP_HEAP=0 overrules it.
    """
    os.environ.setdefault(_HEAP_VARIABLE, "1")


def heap_tuning_allowed() -> bool:
    return os.environ.get(_HEAP_VARIABLE) == "1"


@contextmanager
def paddle_lock() -> Iterator[None]:
    """Compute with Paddle, one thread at a time, and then give back its device and random state."""
    with _LOCK, _prepared():
        import_paddle()
        import paddle

        device = paddle.get_device()
        draws = {place: paddle.get_rng_state(place) for place in {"cpu", device}}
        try:
            yield
        finally:
            if paddle.get_device() != device:
                paddle.set_device(device)
            for place, state in draws.items():
                paddle.set_rng_state(state, place)


def import_paddle() -> None:
    with _LOCK:
        if "paddle" in sys.modules:
            return
        with side_effects_undone(), _prepared(), _without_collection(), required_packages():
            if not can_write(in_home(".cache/paddle")):  # the import makes a folder there
                os.environ["HOME"] = str(private_temporary_folder())
            try:
                import paddle
            except (ImportError, OSError) as error:
                if "libcuda.so" not in str(error):
                    raise
                raise UserError(_NO_DRIVER) from None
        # The importing thread holds Paddle's eager mode, which would end with that thread.
        _kept_alive.append(dict(vars(paddle.base.framework.global_var)))


@cache
def _variables() -> dict[str, str]:
    """Paddle's libraries read each once, as late as their first product."""
    # TF32 rounds products to 10 bits on an A100, and the summaries would not be the release's.
    variables = {"GLOG_minloglevel": "2", "NVIDIA_TF32_OVERRIDE": "0"}
    processor = cpu_description()
    if "AuthenticAMD" in processor and "avx2" in processor:
        variables["MKL_DEBUG_CPU_TYPE"] = "5"  # or MKL takes its slowest path
    return variables


def _hide_warnings() -> None:
    without_a_card = "You are using GPU version Paddle"
    for message in ("No ccache found", "Tensor do not have 'place' interface", without_a_card):
        warnings.filterwarnings("ignore", message=message)


def _is_relevant(record: logging.LogRecord) -> bool:
    """Paddle warns of every static graph that has an input without a gradient."""
    return record.msg != "input provided by inputs has no use"


@contextmanager
def _prepared() -> Iterator[None]:
    """Like `prepare_for_paddle`, until the block ends."""
    with default_variables(_variables()), warnings.catch_warnings(), ExitStack() as stack:
        _hide_warnings()
        if _is_relevant not in logging.root.filters:
            logging.root.addFilter(_is_relevant)
            stack.callback(logging.root.removeFilter, _is_relevant)
        if not logging.root.handlers and logging.lastResort:
            # Paddle calls `logging.warning`, which configures a root logger that has no handler.
            logging.root.addHandler(logging.lastResort)
            stack.callback(logging.root.removeHandler, logging.lastResort)
        yield


@contextmanager
def _without_collection() -> Iterator[None]:
    """Paddle's import makes a great many objects that stay, and looking through them is slow."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if heap_tuning_allowed():
            gc.freeze()
        if collecting:
            gc.enable()
