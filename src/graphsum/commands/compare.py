"""`graphsum compare`: several systems' summaries to one table."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, PositiveInt

from graphsum.commands.arguments import as_flags
from graphsum.commands.destinations import check_page, inputs_of
from graphsum.commands.printing import print_table
from graphsum.runtime import tables
from graphsum.runtime.errors import UserError
from graphsum.runtime.paddle_state import paddle_lock
from graphsum.settings.base import Flag, Group, OptionalPath, split_commas, validated
from graphsum.settings.output import TableSettings
from graphsum.settings.scoring import ReferenceSettings

if TYPE_CHECKING:
    from graphsum.corpus.in_memory import Source
    from graphsum.evaluation.comparison import Comparison


class Systems(Group):
    """The systems."""

    systems: Annotated[list[Path], Flag.POSITIONAL]
    """Each system's summaries, in any form that evaluate takes."""
    names: Annotated[tuple[str, ...], BeforeValidator(split_commas)] = ()
    """Their names, separated by commas. Default: those of the files."""

    def distinct_names(self, outputs: Sequence["Source"]) -> list[str]:
        """`outputs` has one for each system."""
        from graphsum.evaluation.comparison import system_names

        if self.names and not len(self.names) == len(set(self.names)) == len(outputs):
            raise UserError(f"names must be {len(outputs)} different ones, one a system")
        return list(self.names) or system_names([Path(str(output)) for output in outputs])


class Arguments(Systems, ReferenceSettings):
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

    def first_runs(self, outputs: Sequence["Source"]) -> Sequence["Source"]:
        if not self.runs:
            return outputs
        if sum(self.runs) != len(outputs):
            raise UserError(
                f"runs add up to {sum(self.runs)}, but there are {len(outputs)} outputs; "
                "give each system's number of outputs, such as 1,3,3"
            )
        return [outputs[start] for start in accumulate(self.runs[:-1], initial=0)]


class Options(Arguments, TableSettings):
    common = "systems", "references", "names", "format", "html"


class ComparisonTable:
    def __init__(self, comparison: "Comparison") -> None:
        self._comparison = comparison
        self.rows = comparison.rows()  # of text; the first is the header
        self.notes = comparison.notes()

    def as_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return self._comparison.as_dict()

    def __repr__(self) -> str:
        return tables.terminal(self.rows, self.notes)

    def _repr_html_(self) -> str:
        from graphsum.runtime.pages import render

        return render("runtime/templates/table.html", rows=self.rows, notes=self.notes)


def compare(
    systems: Mapping[str, Any] | Sequence[Any], corpus: Any = None, **flags: Any
) -> ComparisonTable:
    """Score each system, and test it against the first.

    A system is a path or a list of summaries; a dict names them. `corpus` is paths or rows, and
    may be given as the command's flag `references`.
    """
    from graphsum.corpus.in_memory import corpus_sources, paths_among, summaries_source

    given = [value for value in (corpus, flags.pop("references", None)) if value is not None]
    if len(given) != 1:
        raise UserError("compare needs the references once, as corpus or as references")
    flags = as_flags("compare", Arguments, flags)
    if isinstance(systems, Mapping):
        flags, systems = {"names": list(systems), **flags}, list(systems.values())
    if not (isinstance(systems, list | tuple) and systems):
        raise UserError("systems must be a list of the systems' outputs, or a dict that names them")
    outputs = [summaries_source(system, f"system {n}") for n, system in enumerate(systems, 1)]
    references = corpus_sources(given[0])
    flags |= {"systems": paths_among(outputs), "references": paths_among(references)}
    return _table(outputs, references, validated(Arguments, flags))


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    table = _table(options.systems, options.references, options)
    print_table(options, table.rows, table.notes, table.as_dict())


def _table(
    systems: Sequence["Source"], references: Sequence["Source"], options: Arguments
) -> ComparisonTable:
    check_page(options.html, inputs_of(dict(options)))
    from graphsum.evaluation.comparison import Comparison
    from graphsum.evaluation.comparison_page import write_comparison_page
    from graphsum.evaluation.metrics import chosen_metrics
    from graphsum.evaluation.published import published_scores
    from graphsum.evaluation.summary_files import read_outputs

    names = options.distinct_names(options.first_runs(systems))
    outputs = read_outputs(systems, references, options.sources, options, options.limit)
    published = published_scores(options.published) if options.published else {}
    with paddle_lock() if options.metrics else nullcontext():
        metrics = chosen_metrics(options, outputs.clusters)
        comparison = Comparison.of(names, outputs, options, published, options.runs, metrics)
    if options.html:
        write_comparison_page(options.html, comparison, options.shown)
    return ComparisonTable(comparison)
