"""`graphsum compare`"""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PositiveInt

from graphsum.cli.destinations import check_page, inputs_of
from graphsum.cli.printing import print_table
from graphsum.errors import UserError
from graphsum.settings.base import Flag, Group, OptionalPath, split_commas, validated
from graphsum.settings.output import TableSettings
from graphsum.settings.scoring import ReferenceSettings


class Systems(Group):
    """The systems."""

    systems: Annotated[list[Path], Flag.POSITIONAL]
    """Each system's summaries, in any form that evaluate takes."""
    names: Annotated[tuple[str, ...], BeforeValidator(split_commas)] = ()
    """Their names, separated by commas. Default: those of the files."""

    def one_path_each(self) -> Sequence[Path]:
        return self.systems

    def distinct_names(self) -> list[str]:
        from graphsum.evaluation.comparison import system_names

        paths = self.one_path_each()
        if self.names and not len(self.names) == len(set(self.names)) == len(paths):
            raise UserError(f"names must be {len(paths)} different ones, one a system")
        return list(self.names) or system_names(paths)


class Options(Systems, ReferenceSettings, TableSettings):
    """The comparison."""

    runs: Annotated[tuple[PositiveInt, ...], BeforeValidator(split_commas)] = ()
    """How many of the outputs in a row are each system's training seeds, such as 1,3,3.
    Default: each output is a system."""
    published: Literal["multinews", "wikisum"] | None = None
    """Add the published rows of this data set."""
    html: OptionalPath = None
    """Also write a page with a plot and the summaries side by side."""
    shown: PositiveInt = 200
    """Examples on that page."""

    def one_path_each(self) -> Sequence[Path]:
        if not self.runs:
            return self.systems
        if sum(self.runs) != len(self.systems):
            raise UserError(
                f"runs add up to {sum(self.runs)}, but there are {len(self.systems)} outputs; "
                "give each system's number of outputs, such as 1,3,3"
            )
        return [self.systems[start] for start in accumulate(self.runs[:-1], initial=0)]


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    check_page(options.html, inputs_of(dict(options)))
    from graphsum.evaluation.comparison import Comparison
    from graphsum.evaluation.published import published_scores
    from graphsum.evaluation.summary_files import read_outputs
    from graphsum.pages.comparison import write_comparison_page
    from graphsum.verification.metrics import chosen_metrics

    names = options.distinct_names()
    outputs = read_outputs(
        options.systems, options.references, options.sources, options, options.limit
    )
    published = published_scores(options.published) if options.published else {}
    metrics = chosen_metrics(options, outputs.clusters)
    comparison = Comparison.of(names, outputs, options, published, options.runs, metrics)
    if options.html:
        write_comparison_page(options.html, comparison, options.shown)
    print_table(options, comparison.rows(), comparison.notes(), comparison.as_dict())
