"""`graphsum evaluate`: summaries and references to scores."""

from pathlib import Path
from typing import Any, Literal

from graphsum.commands.destinations import check_file, inputs_of
from graphsum.runtime.escaping import json_line
from graphsum.runtime.files import write_text
from graphsum.runtime.tables import write_csv
from graphsum.settings.base import OptionalPath, validated
from graphsum.settings.output import JsonSwitch
from graphsum.settings.scoring import ReferenceSettings


class Options(ReferenceSettings, JsonSwitch):
    """The summaries."""

    common = "candidates", "references", "metrics", "json"

    candidates: Path
    """One summary a line, a table or JSON Lines with `summary`, or the folder that infer wrote."""
    per_example: OptionalPath = None
    """Write each example's scores to this file: CSV if it ends in .csv, else JSON Lines."""
    sentence_breaks: Literal["splitter", "marks"] | None = None
    """What ends a candidate's sentences in rougeLsum: our splitter, or its own marks and line
    breaks. Default: marks for the Perl scorer, else the splitter."""


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    check_file(options.per_example, inputs_of(dict(options)))
    from graphsum.evaluation.metrics import chosen_metrics
    from graphsum.evaluation.report import Report
    from graphsum.evaluation.summary_files import read_outputs

    outputs = read_outputs(
        [options.candidates], options.references, options.sources, options, options.limit
    )
    metrics = chosen_metrics(options, outputs.clusters)
    report = Report.of(
        outputs.summaries[0], outputs.clusters, options, metrics, options.sentence_breaks
    )
    if options.per_example:
        _write_examples(options.per_example, list(report.examples()))
    print(json_line(report.as_dict()) if options.json else report)


def _write_examples(path: Path, examples: list[dict[str, Any]]) -> None:
    if path.suffix.lower() == ".csv":
        names = list(dict.fromkeys(name for example in examples for name in example))
        write_csv(path, [names, *([example.get(name) for name in names] for example in examples)])
    else:
        write_text(path, "".join(json_line(example) + "\n" for example in examples))
