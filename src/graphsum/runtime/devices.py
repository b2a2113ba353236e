"""The cards of this machine, and choosing the one that this process computes on."""

import os
import shutil
import subprocess
from functools import cache
from typing import NamedTuple

from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.paddle_state import import_paddle


class Card(NamedTuple):
    name: str
    memory: int  # bytes
    arch: int  # ten times the compute capability, as Paddle counts

    def __str__(self) -> str:
        return f"{self.name}, {self.memory / 2**30:.1f} GiB, compute capability {self.arch / 10}"


def describe_cards() -> list[str]:
    """One line for each card that Paddle sees."""
    return [str(_card(index)) for index in range(_card_count())]


def describe_build() -> str:
    """Which PaddlePaddle is installed, and which cards it is compiled for."""
    import_paddle()
    import paddle

    version = paddle.version
    if not paddle.is_compiled_with_cuda():
        return f"paddlepaddle {version.full_version} for the CPU"
    build = f"paddlepaddle-gpu {version.full_version} for CUDA {version.cuda()}"
    archs = ", ".join(str(arch / 10) for arch in _compiled_archs())
    return f"{build} (compute capabilities {archs})" if archs else build


def wants_gpu(use_cuda: bool | None, workers: int = 1) -> bool:
    """Whether to compute on GPUs, after checking that there is one for each worker."""
    if use_cuda is False:
        return False
    import_paddle()
    import paddle

    gpus = _card_count()
    if use_cuda and not gpus:
        cause = "finds no GPU" if paddle.is_compiled_with_cuda() else "is the CPU build"
        raise UserError(
            f"use_cuda is true, but this PaddlePaddle {cause}; pass --use_cuda false, "
            "or see docs/install.md"
        )
    if not paddle.is_compiled_with_cuda():
        _note_idle_cards()
    if 0 < gpus < workers:
        raise UserError(f"workers is {workers}, but there are {gpus} GPUs; lower it")
    return gpus > 0


def choose_device(use_cuda: bool | None, gpu: int | None) -> int | None:
    """Returns the card, or None for the CPU.

    Without `gpu`, Paddle stays on its card: the one that a worker or a calling program has chosen.
    """
    import_paddle()
    import paddle

    if wants_gpu(use_cuda):
        gpu = int(paddle.get_device().partition(":")[2] or 0) if gpu is None else gpu
        _require_kernels(_card(gpu))
    else:
        gpu = None
    paddle.set_device("cpu" if gpu is None else f"gpu:{gpu}")
    return gpu


@cache
def _note_idle_cards() -> None:
    """run_graphsum.sh changes a build that it chose itself; any other is for its user to change."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if hidden or not shutil.which("nvidia-smi"):
        return
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=False).stdout
    if listing.startswith(b"GPU "):
        log.warning(
            "computing on the CPU beside an idle GPU, because this PaddlePaddle is the CPU build; "
            "run `GRAPHSUM_PADDLE=auto sh run_graphsum.sh install` (see docs/install.md), "
            "or pass --use_cuda false"
        )


def _require_kernels(card: Card) -> None:
    """Without this check, Paddle fails at its first operation with "no kernel image"."""
    import paddle

    archs = _compiled_archs()
    # A kernel also runs on the later cards of its major version.
    if not archs or any(arch // 10 == card.arch // 10 and arch <= card.arch for arch in archs):
        return
    build = "cu129" if card.arch >= 100 else "cu126" if card.arch >= 90 else "cu118"
    if card.arch < 60 or build == "cu" + paddle.version.cuda().replace(".", ""):
        remedy = "choose another card with CUDA_VISIBLE_DEVICES, or pass --use_cuda false"
    else:
        remedy = f"install the {build} build: GRAPHSUM_PADDLE={build} sh run_graphsum.sh install"
    raise UserError(f"{describe_build()} cannot run on {card}; {remedy} (see docs/install.md)")


def _compiled_archs() -> list[int]:
    """Empty if the build does not tell, as before Paddle 3."""
    import paddle

    return [int(arch) for arch in getattr(paddle.version, "cuda_archs", list)()]


def _card_count() -> int:
    import_paddle()
    import paddle

    return paddle.device.cuda.device_count() if paddle.is_compiled_with_cuda() else 0


def _card(index: int) -> Card:
    import paddle

    found = paddle.device.cuda.get_device_properties(index)
    return Card(found.name, found.total_memory, 10 * found.major + found.minor)
