"""The page of `compare`: the table, a plot, and the summaries that the systems differ most on."""

import math
from pathlib import Path
from typing import Any

from graphsum.evaluation.comparison import Comparison
from graphsum.evaluation.splitting import unmarked
from graphsum.runtime.pages import colour, write_page


def write_comparison_page(path: Path, comparison: Comparison, shown: int) -> None:
    write_page(
        path,
        "evaluation/templates/comparison.html",
        rows=comparison.rows(),
        notes=comparison.notes(),
        systems={name: colour(index) for index, name in enumerate(comparison.reports)},
        panels=[_panel(comparison, metric) for metric in comparison.metrics],
        has_seeds=any(report.runs for report in comparison.reports.values()),
        examples=_examples(comparison, shown),
    )


def _panel(comparison: Comparison, metric: str) -> dict[str, Any]:
    """Each system's interval and mean, as fractions of an axis between whole numbers."""
    bars = [
        (*report.intervals[metric], report.means()[metric])
        for report in comparison.reports.values()
    ]
    low = math.floor(min(map(min, bars)))
    high = max(math.ceil(max(map(max, bars))), low + 1)
    scaled = [[(value - low) / (high - low) for value in bar] for bar in bars]
    return {"metric": metric, "low": low, "high": high, "bars": scaled}


def _examples(comparison: Comparison, shown: int) -> list[dict[str, Any]]:
    outputs = comparison.outputs  # of each system's first run
    reports = [report.runs[0] if report.runs else report for report in comparison.reports.values()]
    scores = list(zip(*(report.scores.examples for report in reports), strict=True))
    totals = [[f1["rouge1"] + f1["rouge2"] for f1 in example] for example in scores]
    order = sorted(range(len(totals)), key=lambda index: min(totals[index]) - max(totals[index]))
    return [
        {
            "id": outputs.clusters[index].id,
            "references": list(map(unmarked, outputs.clusters[index].references)),
            "summaries": [unmarked(texts[index]) for texts in outputs.summaries],
            "scores": scores[index],
        }
        for index in order[:shown]
    ]
