"""`graphsum presets`"""

from typing import Any

from graphsum.cli.printing import print_table
from graphsum.recipes.presets import preset_description, preset_names
from graphsum.settings.base import validated
from graphsum.settings.output import TableSettings


class Options(TableSettings):
    pass


def run(flags: dict[str, Any]) -> None:
    described = {name: preset_description(name) for name in preset_names()}
    print_table(
        validated(Options, flags), [("--config", "what it is"), *described.items()], [], described
    )
