"""The metrics that settings ask for, beside ROUGE."""

from collections.abc import Sequence
from statistics import fmean

from graphsum.corpus import Cluster
from graphsum.errors import UserError
from graphsum.evaluation.metric import Metric
from graphsum.extractive import sentences_of
from graphsum.runtime import start_paddle
from graphsum.settings.scoring import LEAST_SUPPORT, MetricSettings
from graphsum.text.paragraphs import split_paragraphs
from graphsum.verification.evidence import SourceIndex
from graphsum.verification.support import MODEL, Verifier, claims_of


class Support:
    """The percentage of a summary's sentences that are not doubtful."""

    name, signature = "support", f"support:{MODEL}|over:{LEAST_SUPPORT}"

    def __init__(self, verifier: Verifier) -> None:
        self._verifier = verifier

    def __call__(self, summary: str, cluster: Cluster) -> float:
        index = SourceIndex(sentences_of(list(map(split_paragraphs, cluster.documents))))
        verdicts = self._verifier.judge(claims_of(summary), index)
        return 100 * fmean([verdict.support >= LEAST_SUPPORT for verdict in verdicts] or [0])


def chosen_metrics(settings: MetricSettings, clusters: Sequence[Cluster]) -> list[Metric]:
    metrics: list[Metric] = []
    if "support" in settings.metrics:
        if not any(cluster.documents for cluster in clusters):
            raise UserError("support needs the documents; give the corpus as --sources")
        metrics.append(Support(Verifier()))
    if "bertscore" in settings.metrics:
        start_paddle()
        from graphsum.verification.bertscore import BertScore

        metrics.append(BertScore(settings.bertscore_model, settings.bertscore_layer))
    return metrics
