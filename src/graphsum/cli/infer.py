"""`graphsum infer`"""

from typing import Any

from graphsum.corpus import Cluster
from graphsum.display.console import log, show_notes
from graphsum.evaluation.report import Report
from graphsum.experiment import demo
from graphsum.inference import InferenceJob, held_out_loss, infer
from graphsum.settings.combined import Settings
from graphsum.settings.scoring import ScoringSettings

Options = Settings


def run(flags: dict[str, Any]) -> None:
    job = InferenceJob.from_flags(flags)
    show_notes(job.settings.verbose, job.settings.log_file)
    log.info(f"decoding {job.test_set} with {job.checkpoint.folder}")
    log.debug(job.settings.model_dump_json(indent=2))
    if not job.settings.do_dec:
        print(f"loss {held_out_loss(job):.4f}")
        return
    predictions = infer(job)
    if predictions is None:
        return
    if demo.is_demo(job):
        print(*demo.describe(job, predictions), sep="\n")
    scored = [prediction for prediction in predictions if prediction.references]
    if len(scored) < len(predictions):
        log.info(f"{len(predictions) - len(scored):,} clusters have no reference to score against")
    if job.settings.report_rouge and scored:
        clusters = [Cluster(p.id, (), tuple(p.references)) for p in scored]
        scoring = ScoringSettings(evaluate_blue=job.settings.evaluate_blue)
        print(Report.of([p.summary for p in scored], clusters, scoring))
