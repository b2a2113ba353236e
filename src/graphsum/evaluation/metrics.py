"""The metrics that settings ask for, beside ROUGE. Each is imported only then."""

from collections.abc import Sequence

from graphsum.corpus import Cluster
from graphsum.evaluation.metric import Metric
from graphsum.models.start import start_paddle
from graphsum.runtime.errors import UserError
from graphsum.settings.scoring import MetricSettings


def chosen_metrics(settings: MetricSettings, clusters: Sequence[Cluster]) -> list[Metric]:
    metrics: list[Metric] = []
    if "support" in settings.metrics:
        if not any(cluster.documents for cluster in clusters):
            raise UserError("support needs the documents; give the corpus as --sources")
        from graphsum.evaluation.support import Support, Verifier

        metrics.append(Support(Verifier()))
    if "bertscore" in settings.metrics:
        start_paddle()
        from graphsum.evaluation.bertscore import BertScore

        metrics.append(BertScore(settings.bertscore_model, settings.bertscore_layer))
    return metrics
