"""Several systems on the same clusters, with the published ones beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from graphsum.evaluation.bootstrap import RESAMPLES, p_value
from graphsum.evaluation.metric import Metric
from graphsum.evaluation.report import Report
from graphsum.evaluation.summary_files import INFER_OUTPUT, Outputs
from graphsum.settings.scoring import ScoringSettings

MARKS = {0.01: "**", 0.05: "*"}


@dataclass(frozen=True)
class Comparison:
    """The first system is the baseline that the others are tested against."""

    outputs: Outputs  # of each system's first run
    reports: Mapping[str, Report]
    published: Mapping[str, Mapping[str, float]]
    seed: int

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        outputs: Outputs,
        settings: ScoringSettings,
        published: Mapping[str, Mapping[str, float]],
        runs: Sequence[int] = (),
        metrics: Sequence[Metric] = (),
    ) -> "Comparison":
        """`runs` says how many of the outputs in a row are each system's seeds. Default: one."""
        reports = [
            Report.of(texts, outputs.clusters, settings, metrics) for texts in outputs.summaries
        ]
        bounds = [0, *accumulate(runs or [1] * len(reports))]
        # Each system draws its own runs: one's seed 2 is no kin of another's.
        systems = [
            Report.over_seeds(reports[start:end], [settings.seed, number])
            for number, (start, end) in enumerate(pairwise(bounds), 1)
        ]
        firsts = Outputs(outputs.clusters, [outputs.summaries[start] for start in bounds[:-1]])
        return cls(firsts, dict(zip(names, systems, strict=True)), published, settings.seed)

    @property
    def baseline(self) -> str:
        return next(iter(self.reports))

    @property
    def metrics(self) -> list[str]:
        return list(self.reports[self.baseline].resampled)

    def p_values(self, name: str, other: str) -> dict[str, float]:
        ours, theirs = self.reports[name], self.reports[other]
        means, other_means = ours.means(), theirs.means()
        return {
            m: p_value(ours.resampled[m] - theirs.resampled[m], means[m] - other_means[m])
            for m in self.metrics
        }

    def as_dict(self) -> dict[str, Any]:
        measured = [
            {"name": name, "published": False, **report.as_dict()}
            | {"p": {other: self.p_values(name, other) for other in self.reports if other != name}}
            for name, report in self.reports.items()
        ]
        published = [{"name": n, "published": True, **row} for n, row in self.published.items()]
        return {"systems": measured + published, "resamples": RESAMPLES, "seed": self.seed}

    def rows(self) -> list[list[str]]:
        measured = {name: report.as_dict() for name, report in self.reports.items()}
        labels = {"bleu": "BLEU", "words": "words", "novel2": "novel pairs, %"}
        extras = [key for key in labels if any(key in values for values in measured.values())]
        rows = [["system", *self.metrics, *map(labels.__getitem__, extras)]]
        for name, values in measured.items():
            p = self.p_values(name, self.baseline)
            scores = [_cell(values[m], values["intervals"][m], p[m]) for m in self.metrics]
            rows.append([name, *scores, *(_number(values, key, 1) for key in extras)])
        for name, row in self.published.items():
            scores = [_number(row, metric, 2) for metric in self.metrics]
            rows.append([f"{name} (published)", *scores, *[""] * len(extras)])
        return rows

    def notes(self) -> list[str]:
        count = len(self.outputs.clusters)
        notes = [f"{count:,} examples. ± is half of the 95% bootstrap interval (seed {self.seed})."]
        if seeded := [f"{name} ({len(r.runs)})" for name, r in self.reports.items() if r.runs]:
            notes.append(
                f"Means over training seeds, which are resampled too: {', '.join(seeded)}. "
                "With few seeds, intervals are too narrow and p too small."
            )
        if len(self.reports) > 1:
            notes.append(f"Paired bootstrap against {self.baseline}: * p < 0.05, ** p < 0.01.")
        if self.published:
            notes.append("Published rows are quoted: their examples and scorer are the authors'.")
        return notes + sorted({report.scores.signature for report in self.reports.values()})


def system_names(paths: Sequence[Path]) -> list[str]:
    """The shortest of: file names, their paths, or numbered paths, that tells them all apart."""
    stem = Path(INFER_OUTPUT).stem
    short = [path.absolute().parent.name if path.stem == stem else path.stem for path in paths]
    for names in (short, list(map(str, paths))):
        if len(set(names) - {""}) == len(names):
            return names
    return [f"{path} ({number})" for number, path in enumerate(paths, 1)]


def _cell(mean: float, interval: Sequence[float], p: float) -> str:
    mark = next((f" {mark}" for level, mark in MARKS.items() if p < level), "")
    return f"{mean:.2f} ±{(interval[1] - interval[0]) / 2:.2f}{mark}"


def _number(values: Mapping[str, float], key: str, digits: int) -> str:
    return f"{values[key]:.{digits}f}" if key in values else ""
