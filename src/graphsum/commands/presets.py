"""`graphsum presets`: what --config takes."""

from typing import Any

from graphsum.commands.printing import print_table
from graphsum.settings.base import validated
from graphsum.settings.output import TableSettings
from graphsum.settings.presets import preset_description, preset_names


class Options(TableSettings):
    pass


def run(flags: dict[str, Any]) -> None:
    described = {name: preset_description(name) for name in preset_names()}
    print_table(
        validated(Options, flags), [("--config", "what it is"), *described.items()], [], described
    )
