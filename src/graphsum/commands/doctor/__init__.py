"""`graphsum doctor`: whether this machine computes what the release does, and how much it takes."""

import os
import platform
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pydantic import PositiveInt

from graphsum._version import __version__
from graphsum.models.start import start_paddle
from graphsum.runtime.console import log
from graphsum.runtime.cpu import usable_cores
from graphsum.runtime.devices import describe_build, describe_cards
from graphsum.runtime.errors import GraphSumError
from graphsum.runtime.escaping import json_line
from graphsum.runtime.tables import terminal
from graphsum.settings.base import validated
from graphsum.settings.job import Settings
from graphsum.settings.output import JsonSwitch
from graphsum.settings.presets import resolve
from graphsum.settings.run import DeviceMemory


class Options(DeviceMemory, JsonSwitch):
    """The checks."""

    config: str = "multinews"
    """The preset or JSON file whose largest batch and speed are measured."""
    workers: PositiveInt | None = None
    """Workers that train together in one check. Default: one for each GPU."""


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    settings = resolve(Settings, options.model_dump(exclude={"json", "workers"}, exclude_none=True))
    checks = [_attempt("versions", _versions), _attempt("device", partial(_device, settings))]
    device = "none"
    if checks[-1].ok:
        import paddle

        device = paddle.get_device()
        with TemporaryDirectory() as folder:
            computations = _computations(settings, options.workers, Path(folder))
            checks += [_attempt(name, check) for name, check in computations]
    failed = [check.name for check in checks if not check.ok]
    if options.json:
        listed = [check._asdict() for check in checks]
        print(json_line({"ok": not failed, "device": device, "checks": listed}))
    else:
        print(terminal([["ok" if ok else "FAILED", name, text] for name, ok, text in checks]))
    if failed:
        raise GraphSumError(f"these checks failed: {'; '.join(failed)}")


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

    form = "fused" if kernels.is_fused() else "portable"
    parts = [describe_build(), *describe_cards(), f"{usable_cores()} cores", f"{form} kernels"]
    if paddle.get_device() != "cpu":
        parts.append(f"NVIDIA_TF32_OVERRIDE={os.environ.get('NVIDIA_TF32_OVERRIDE')}")
    return "; ".join(parts)
