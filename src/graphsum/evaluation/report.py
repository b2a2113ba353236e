"""All that is measured of one system."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from graphsum.corpus import Cluster
from graphsum.evaluation.metrics import Metric
from graphsum.evaluation.rouge import METRICS
from graphsum.evaluation.scores import Scores, score_beside
from graphsum.evaluation.significance import (
    RunScores,
    interval,
    interval_over_seeds,
    resampled_means,
)
from graphsum.evaluation.splitting import SentenceBreaks
from graphsum.evaluation.style import ORDERS, bleu, mean_style, style_of
from graphsum.runtime.console import progress_bar
from graphsum.runtime.parallel import default_processes
from graphsum.settings.scoring import ScoringSettings


@dataclass(frozen=True)
class Report:
    ids: Sequence[str]
    scores: Scores
    styles: Sequence[dict[str, float]]
    intervals: dict[str, tuple[float, float]]  # 95%, of each metric's mean
    bleu: tuple[float, str] | None
    runs: Sequence["Report"] = ()  # if it is the mean of several, one for each training seed

    @classmethod
    def of(
        cls,
        summaries: Sequence[str],
        clusters: Sequence[Cluster],
        settings: ScoringSettings,
        metrics: Sequence[Metric] = (),
        sentence_breaks: SentenceBreaks | None = None,
    ) -> "Report":
        references = [cluster.references for cluster in clusters]
        measures = [
            partial(style_of, summary, cluster.documents, cluster.references)
            for summary, cluster in zip(summaries, clusters, strict=False)  # scoring checks that
        ]
        scores, styles = score_beside(
            summaries, references, measures, settings.scorer, default_processes(), sentence_breaks
        )
        for metric in metrics:
            scores = _with_metric(scores, metric, summaries, clusters)
        names = [*METRICS, *(metric.name for metric in metrics)]
        resampled = resampled_means(list(map(scores.f1, names)), settings.seed)
        return cls(
            [cluster.id for cluster in clusters],
            scores,
            styles,
            dict(zip(names, map(interval, resampled), strict=True)),
            bleu(summaries, references) if settings.evaluate_blue else None,
        )

    @classmethod
    def over_seeds(cls, runs: Sequence["Report"]) -> "Report":
        """The mean of runs that were scored with the same settings."""
        first = runs[0]
        if len(runs) == 1:
            return first
        examples = [
            {metric: fmean(scores[metric] for scores in example) for metric in example[0]}
            for example in zip(*(run.scores.examples for run in runs), strict=True)
        ]
        styles = zip(*(run.styles for run in runs), strict=True)
        intervals = {
            metric: interval_over_seeds(_run_scores(runs, metric)) for metric in first.intervals
        }
        bleus = [run.bleu[0] for run in runs if run.bleu]
        return cls(
            first.ids,
            Scores(examples, " ".join(sorted({run.scores.signature for run in runs}))),
            list(map(mean_style, styles)),
            intervals,
            (fmean(bleus), first.bleu[1]) if first.bleu else None,
            runs,
        )

    def means(self) -> dict[str, float]:
        return {metric: fmean(self.scores.f1(metric)) for metric in self.intervals}

    def run_scores(self, metric: str) -> RunScores:
        return _run_scores(self.runs or [self], metric)

    def as_dict(self) -> dict[str, Any]:
        values: dict[str, Any] = {**self.means(), **self.scores.as_dict()}
        values |= {"intervals": self.intervals, **mean_style(self.styles)}
        if self.runs:
            values["runs"] = [run.means() for run in self.runs]
        if self.bleu:
            values["bleu"], values["bleu_signature"] = self.bleu
        return values

    def examples(self) -> Iterator[dict[str, Any]]:
        for id_, scores, style in zip(self.ids, self.scores.examples, self.styles, strict=True):
            yield {"id": id_, **scores, **style}

    def __str__(self) -> str:
        values, lines = self.as_dict(), {}
        for metric, (low, high) in self.intervals.items():
            lines[metric] = f"{values[metric]:.2f}  (95%: {low:.2f} to {high:.2f})"
        if self.bleu:
            lines["bleu"] = "{:.2f}  {}".format(*self.bleu)
        lines["words"] = f"{values['words']:.1f}  (references: {values['reference_words']:.1f})"
        for kind in ("novel", "repeated"):
            shares = [
                f"{values[key]:.1f}% of {n}-grams"
                for n in ORDERS
                if (key := f"{kind}{n}") in values
            ]
            lines |= {kind: ", ".join(shares)} if shares else {}
        lines |= {name: values[name] for name in ("count", "signature")}
        return "\n".join(f"{name:<11}{text}" for name, text in lines.items())


def _run_scores(runs: Sequence[Report], metric: str) -> RunScores:
    return np.array([run.scores.f1(metric) for run in runs])


def _with_metric(
    scores: Scores, metric: Metric, summaries: Sequence[str], clusters: Sequence[Cluster]
) -> Scores:
    with progress_bar() as bar:
        values = bar.track(map(metric, summaries, clusters), len(clusters), description=metric.name)
        examples = [
            {**old, metric.name: new} for old, new in zip(scores.examples, values, strict=True)
        ]
    return Scores(examples, f"{scores.signature}|{metric.signature}")
