"""Checks that this machine computes what the release does, and how much it can take."""

import os
import platform
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from graphsum._version import __version__
from graphsum.models.start import start_paddle
from graphsum.runtime.console import log
from graphsum.runtime.cpu import usable_cores
from graphsum.runtime.devices import describe_build, describe_cards
from graphsum.runtime.errors import GraphSumError
from graphsum.settings.job import Settings


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str


class Report(NamedTuple):
    device: str
    checks: list[Check]

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)


def examine(settings: Settings, workers: int | None = None) -> Report:
    """`settings` gives the device, and the preset to measure. `workers` defaults to every card."""
    checks = [_attempt("versions", _versions), _attempt("device", partial(_device, settings))]
    if not checks[-1].ok:
        return Report("none", checks)
    import paddle

    with TemporaryDirectory() as folder:
        checks += [_attempt(*named) for named in _computations(settings, workers, Path(folder))]
    return Report(paddle.get_device(), checks)


def _computations(
    settings: Settings, workers: int | None, folder: Path
) -> Iterator[tuple[str, Callable[[], str]]]:
    import paddle

    from graphsum.commands.doctor import capacity, parity
    from graphsum.commands.doctor.updates import Trial

    for preset in parity.records():
        yield f"parity, {preset}", partial(parity.check, preset)
    on_gpu = paddle.get_device() != "cpu"
    workers = workers or (len(describe_cards()) if on_gpu else 1)
    trial = Trial(folder, on_gpu, workers)
    yield "updates, float32", partial(trial.check, "float32")
    if on_gpu:
        yield "updates, float16", partial(trial.check, "float16")
    if on_gpu and paddle.amp.is_bfloat16_supported():
        yield "updates, bfloat16", partial(trial.check, "bfloat16")
    if workers > 1:
        yield f"updates, {workers} workers", partial(trial.check, "float32", workers)
    yield f"training, {settings.config}", partial(capacity.training, settings)
    yield f"decoding, {settings.config}", partial(capacity.decoding, settings)


def _attempt(name: str, check: Callable[[], str]) -> Check:
    log.info(f"checking {name}")  # so that a crash or a hang shows its place
    try:
        return Check(name, True, check())
    except GraphSumError as error:
        return Check(name, False, str(error))
    except Exception as error:  # whatever is wrong with this machine belongs in the report
        return Check(name, False, f"{type(error).__name__}: {' '.join(str(error).split())[-500:]}")


def _versions() -> str:
    return (
        f"GraphSum {__version__}, Python {sys.version.split()[0]}, NumPy {version('numpy')}, "
        f"{platform.platform()}"
    )


def _device(settings: Settings) -> str:
    start_paddle(settings.use_cuda, settings.threads)
    import paddle

    from graphsum import kernels

    form = "fused" if "fused" in kernels.linear.__module__ else "portable"
    parts = [describe_build(), *describe_cards(), f"{usable_cores()} cores", f"{form} kernels"]
    if paddle.get_device() != "cpu":
        parts.append(f"NVIDIA_TF32_OVERRIDE={os.environ.get('NVIDIA_TF32_OVERRIDE')}")
    return "; ".join(parts)
