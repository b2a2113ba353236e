"""`graphsum compare`"""

from typing import Any

from graphsum.cli.printing import print_table
from graphsum.settings.base import validated
from graphsum.settings.output import TableSettings
from graphsum.workflow import compare


class Options(compare.Options, TableSettings):
    common = "systems", "references", "names", "format", "html"


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    table = compare.compare(
        **{k: flags[k] for k in flags.keys() - TableSettings.model_fields.keys()}
    )
    print_table(options, table.rows, table.notes, table.as_dict())
