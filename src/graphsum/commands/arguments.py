"""What the commands' Python functions share: keywords as flags, and results in folders."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphsum.runtime.errors import UserError
from graphsum.runtime.processes import started_by_launcher
from graphsum.settings.base import (
    ALIASES,
    Group,
    given,
    join_commas,
    note_no_effect,
    unknown_setting,
)
from graphsum.settings.presets import own_flags


def as_flags(command: str, options: type[Group], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """None stands for a flag that is left out."""
    fields = options.flags()
    flags = {name: value for name, value in keywords.items() if value is not None}
    for name, alias in ALIASES.items():
        if name in fields and alias in flags:
            if name in flags:
                raise UserError(f"{alias} is another name for {name}; give only one")
            flags[name] = flags.pop(alias)
    own = own_flags(options, flags)
    for name, value in flags.items():
        if name not in fields and name not in own:
            raise UserError(unknown_setting(name, options, own))
        if isinstance(value, os.PathLike):
            flags[name] = os.fspath(value)
        elif name in ("graphs", "graph_type", *own):  # workers get it as one word
            flags[name] = join_commas(value)
        elif name == "train_set" and isinstance(value, list | tuple):
            flags[name] = list(map(os.fspath, value))
    if not started_by_launcher():
        note_no_effect(given(flags) & options.ignored, command)
    return flags


@dataclass(frozen=True)
class InFolder:
    """A result that is stored. It serves wherever the path of its folder would."""

    folder: Path

    def __fspath__(self) -> str:
        return str(self.folder)
