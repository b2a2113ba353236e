"""Several systems on the same clusters, with the published ones beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from graphsum.evaluation.metrics import Metric
from graphsum.evaluation.report import Report
from graphsum.evaluation.scores import default_breaks
from graphsum.evaluation.significance import RESAMPLES, holm, p_value
from graphsum.evaluation.splitting import SentenceBreaks, mostly_marked
from graphsum.evaluation.summary_files import Outputs
from graphsum.runtime.console import log
from graphsum.runtime.ownership import PREDICTIONS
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
        sentence_breaks: SentenceBreaks | None = None,
    ) -> "Comparison":
        """`runs` says how many of the outputs in a row are each system's seeds. Default: one."""
        breaks = sentence_breaks or _shared_breaks(outputs.summaries, settings.scorer)
        bounds = [0, *accumulate(runs or [1] * len(outputs.summaries))]
        reports = {}
        for name, (start, end) in zip(names, pairwise(bounds), strict=True):
            seeds = _distinct_runs(name, outputs.summaries[start:end])
            reports[name] = Report.over_seeds(
                [Report.of(texts, outputs.clusters, settings, metrics, breaks) for texts in seeds]
            )
        firsts = Outputs(outputs.clusters, [outputs.summaries[start] for start in bounds[:-1]])
        return cls(firsts, reports, published, settings.seed)

    @property
    def baseline(self) -> str:
        return next(iter(self.reports))

    @property
    def metrics(self) -> list[str]:
        return list(self.reports[self.baseline].intervals)

    def p_values(self, name: str, other: str) -> dict[str, float]:
        ours, theirs = self.reports[name], self.reports[other]
        return {m: p_value(ours.run_scores(m), theirs.run_scores(m)) for m in self.metrics}

    def adjusted_p_values(self) -> dict[str, dict[str, float]]:
        """Against the baseline, by system and metric. Each further system is a further chance."""
        raw = {name: self.p_values(name, self.baseline) for name in list(self.reports)[1:]}
        columns = {m: holm({name: p[m] for name, p in raw.items()}) for m in self.metrics}
        return {name: {m: columns[m][name] for m in self.metrics} for name in raw}

    def as_dict(self) -> dict[str, Any]:
        adjusted = self.adjusted_p_values()
        measured = [
            {"name": name, "published": False, **report.as_dict()}
            | {"p": {other: self.p_values(name, other) for other in self.reports if other != name}}
            | {"p_adjusted": adjusted.get(name, {})}
            for name, report in self.reports.items()
        ]
        published = [{"name": n, "published": True, **row} for n, row in self.published.items()]
        return {"systems": measured + published, "resamples": RESAMPLES, "seed": self.seed}

    def rows(self) -> list[list[str]]:
        measured = {name: report.as_dict() for name, report in self.reports.items()}
        labels = {"bleu": "BLEU", "words": "words", "novel2": "novel pairs, %"}
        extras = [key for key in labels if any(key in values for values in measured.values())]
        rows = [["system", *self.metrics, *map(labels.__getitem__, extras)]]
        adjusted = {self.baseline: dict.fromkeys(self.metrics, 1.0), **self.adjusted_p_values()}
        for name, values in measured.items():
            p = adjusted[name]
            scores = [_cell(values[m], values["intervals"][m], p[m]) for m in self.metrics]
            rows.append([name, *scores, *(_number(values, key, 1) for key in extras)])
        for name, row in self.published.items():
            scores = [_number(row, metric, 2) for metric in self.metrics]
            rows.append([f"{name} (published)", *scores, *[""] * len(extras)])
        return rows

    def notes(self) -> list[str]:
        count = len(self.outputs.clusters)
        words = self.reports[self.baseline].as_dict()["reference_words"]
        notes = [
            f"{count:,} examples, whose references average {words:.1f} words.",
            f"± is half of the 95% interval (bootstrap seed {self.seed}).",
        ]
        if seeded := [f"{name} ({len(r.runs)})" for name, r in self.reports.items() if r.runs]:
            notes.append(
                f"Means over training seeds, which ± and p allow for: {', '.join(seeded)}."
            )
        if len(self.reports) > 1:
            notes += self._test_notes()
        if self.published:
            notes.append("Published rows are quoted: their examples and scorer are the authors'.")
        return notes + sorted({report.scores.signature for report in self.reports.values()})

    def _test_notes(self) -> list[str]:
        others = list(self.reports)[1:]
        correction = f", Holm-corrected for {len(others)} systems" if len(others) > 1 else ""
        notes = [f"Differs from {self.baseline}{correction}: * p < 0.05, ** p < 0.01."]
        single = [name for name in others if not self.reports[name].runs]
        if single and not self.reports[self.baseline].runs:
            which = "each system" if single == others else ", ".join([self.baseline, *single])
            notes.append(
                f"With one run of {which}, a mark says that these outputs differ, "
                "not that training again would give the same order."
            )
        return notes


def system_names(paths: Sequence[Path]) -> list[str]:
    """The shortest of: file names, their paths, or numbered paths, that tells them all apart."""
    short = [p.absolute().parent.name if p.stem == PREDICTIONS else p.stem for p in paths]
    for names in (short, list(map(str, paths))):
        if len(set(names) - {""}) == len(names):
            return names
    return [f"{path} ({number})" for number, path in enumerate(paths, 1)]


def _shared_breaks(outputs: Sequence[Sequence[str]], scorer: str) -> SentenceBreaks:
    """One rule for all systems, so marks count only if all of them write marks."""
    return default_breaks(scorer) if all(map(mostly_marked, outputs)) else "splitter"


def _distinct_runs(name: str, runs: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    """A copy of a run would pass for a seed that agrees with it perfectly."""
    distinct: list[Sequence[str]] = list(dict.fromkeys(map(tuple, runs)))
    if len(distinct) < len(runs):
        log.warning(f"{name}: identical runs count once, leaving {len(distinct)} of {len(runs)}")
    return distinct


def _cell(mean: float, interval: Sequence[float], p: float) -> str:
    mark = next((f" {mark}" for level, mark in MARKS.items() if p < level), "")
    return f"{mean:.2f} ±{(interval[1] - interval[0]) / 2:.2f}{mark}"


def _number(values: Mapping[str, float], key: str, digits: int) -> str:
    return f"{values[key]:.{digits}f}" if key in values else ""
