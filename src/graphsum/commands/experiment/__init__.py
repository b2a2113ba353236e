"""`graphsum experiment`"""

from pathlib import Path
from typing import Any

from graphsum.commands import compare
from graphsum.commands.destinations import check_folder, inputs_of
from graphsum.runtime.ownership import is_own_page, not_ours
from graphsum.settings.base import validated
from graphsum.settings.experiment import ExperimentSettings
from graphsum.settings.output import TableSettings
from graphsum.settings.scoring import MetricSettings


class Options(ExperimentSettings, MetricSettings, TableSettings):
    pass


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    from graphsum.commands.experiment.grid import read_grid
    from graphsum.commands.experiment.steps import Experiment

    page = options.output / f"{Path(options.name).stem}.html"
    if page.exists() and not is_own_page(page):
        raise not_ours(page, "output")
    check_folder(page, inputs_of(dict(options)))
    grid = read_grid(options.name)
    results = Experiment(grid, options).run()
    compare.run(
        options.model_dump(
            include={"limit", *MetricSettings.model_fields, *TableSettings.model_fields}
        )
        | {
            "systems": [path for runs in results.values() for path in runs],
            "runs": [len(runs) for runs in results.values()],
            "names": list(results),
            "references": [options.test],
            "published": grid.published,
            "html": page,
        }
    )
