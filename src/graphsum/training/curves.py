"""The page of a run: its curves by update, and samples of what it wrote."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from graphsum.runtime.console import log
from graphsum.runtime.files import write_text
from graphsum.runtime.ownership import is_own_page
from graphsum.runtime.pages import colour, render

CURVES_FILE = "curves.html"
MOST_POINTS = 1000  # of one curve
MOST_SAMPLES = 8
PANELS = {
    "Loss": {"loss": "training", "dev_loss": "validation"},
    "Validation ROUGE": {"dev_rouge1": "1", "dev_rouge2": "2", "dev_rougeLsum": "Lsum"},
    "Learning rate": {"learning_rate": ""},
    "Gradient norm": {"gradient_norm": ""},
    "Target tokens a second": {"tokens_per_second": ""},
    "Epoch": {"epoch": ""},
}

Records = Sequence[Mapping[str, Any]]  # the lines of metrics.jsonl


def curves_as_html(metrics: Records) -> str:
    """To put in another page."""
    return render(
        "training/templates/plots.html", panels=_panels(metrics), samples=_samples(metrics)
    )


def write_curves_page(folder: Path, metrics: Records) -> None:
    path = folder / CURVES_FILE
    page = render(
        "training/templates/curves.html", panels=_panels(metrics), samples=_samples(metrics)
    )
    if path.exists() and not is_own_page(path):
        log.warning(f"{path} is not GraphSum's, so the curves were not written")
        return
    if not path.exists() or path.read_bytes() != page.encode():
        write_text(path, page)
    log.info(f"the curves are in {path}")


def _samples(metrics: Records) -> Records:
    """From all through the run, the latest first."""
    rows = [row for row in metrics if "sample" in row]
    return rows[:: -math.ceil(len(rows) / MOST_SAMPLES)] if rows else []


def _panels(metrics: Records) -> list[dict[str, Any]]:
    """Points are fractions of the axes."""
    panels, last = [], max(row["step"] for row in metrics)
    parts = {
        key: key.removeprefix("loss_") for row in metrics for key in row if key.startswith("loss_")
    }
    by_part = {f"Training loss: {name}": {key: ""} for key, name in parts.items()}
    for title, labels in (PANELS | by_part).items():
        found = {
            label: [
                (row["step"], row[key]) for row in metrics if math.isfinite(row.get(key, math.nan))
            ]
            for key, label in labels.items()
        }
        if not (values := [value for points in found.values() for _, value in points]):
            continue
        low, high = min(values), max(values)
        curves = [
            {
                "label": f"{label} {points[-1][1]:.4g}",
                "colour": colour(number),
                "points": [
                    (step / last, (value - low) / (high - low) if high > low else 0.5)
                    for step, value in points[:: -math.ceil(len(points) / MOST_POINTS)]
                ],
            }
            for number, (label, points) in enumerate(found.items())
            if points
        ]
        panels.append({"title": title, "low": low, "high": high, "last": last, "curves": curves})
    return panels
