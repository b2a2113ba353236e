"""The metrics that settings ask for, beside ROUGE. Each is imported only then."""

from collections.abc import Sequence

from graphsum.corpus import Cluster
from graphsum.errors import UserError
from graphsum.evaluation.metric import Metric
from graphsum.runtime import start_paddle
from graphsum.settings.scoring import MetricSettings


def chosen_metrics(settings: MetricSettings, clusters: Sequence[Cluster]) -> list[Metric]:
    metrics: list[Metric] = []
    if "support" in settings.metrics:
        if not any(cluster.documents for cluster in clusters):
            raise UserError("support needs the documents; give the corpus as --sources")
        from graphsum.verification.support import Support, Verifier

        metrics.append(Support(Verifier()))
    if "bertscore" in settings.metrics:
        start_paddle()
        from graphsum.verification.bertscore import BertScore

        metrics.append(BertScore(settings.bertscore_model, settings.bertscore_layer))
    return metrics
