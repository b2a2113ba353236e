"""`graphsum doctor`"""

from typing import Any

from pydantic import PositiveInt

from graphsum.commands.doctor.checks import examine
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


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    settings = resolve(Settings, options.model_dump(exclude={"json", "workers"}, exclude_none=True))
    report = examine(settings, options.workers)
    if options.json:
        checks = [check._asdict() for check in report.checks]
        print(json_line({"ok": report.ok, "device": report.device, "checks": checks}))
    else:
        print(
            terminal([["ok" if ok else "FAILED", name, text] for name, ok, text in report.checks])
        )
    if failed := [check.name for check in report.checks if not check.ok]:
        raise GraphSumError(f"these checks failed: {'; '.join(failed)}")
