"""The metrics beside ROUGE. Each is imported only if the settings ask for it."""

from collections.abc import Sequence
from typing import Protocol

from graphsum.corpus import Cluster
from graphsum.runtime.errors import UserError
from graphsum.settings.scoring import MetricSettings


class Metric(Protocol):
    name: str
    signature: str  # all that decides its values

    def __call__(self, summary: str, cluster: Cluster) -> float:
        """From 0 to 100; higher is better."""


def chosen_metrics(settings: MetricSettings, clusters: Sequence[Cluster]) -> list[Metric]:
    metrics: list[Metric] = []
    if "support" in settings.metrics:
        if not any(cluster.documents for cluster in clusters):
            raise UserError("support needs the documents; give the corpus as --sources")
        from graphsum.evaluation.support import Support, Verifier

        metrics.append(Support(Verifier()))
    if "bertscore" in settings.metrics:
        from graphsum.models.start import start_paddle

        start_paddle()
        from graphsum.evaluation.bertscore import BertScore

        metrics.append(BertScore(settings.bertscore_model, settings.bertscore_layer))
    return metrics
