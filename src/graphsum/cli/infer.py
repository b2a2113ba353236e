"""`graphsum infer`"""

from typing import Any

from graphsum.checkpoints.loading import note_choices
from graphsum.cli.destinations import check_log, inputs_of
from graphsum.corpus import Cluster
from graphsum.display.console import log, show_notes
from graphsum.evaluation.report import Report
from graphsum.experiment import demo
from graphsum.inference import InferenceJob, held_out_loss, infer
from graphsum.inference.outputs import check_predictions_folder
from graphsum.recipes.settings import Settings
from graphsum.settings.data import InputSettings, ShardSettings
from graphsum.settings.release import IgnoredSettings
from graphsum.settings.scoring import ScoringSettings
from graphsum.settings.training import TrainingSettings


class Options(Settings):
    ignored = frozenset(
        {*IgnoredSettings.model_fields, *TrainingSettings.model_fields, *ShardSettings.model_fields}
        - {*InputSettings.model_fields, "entity_markers", "salience", "max_pass_tokens"}
        | {"train_set", "do_train", "do_val", "do_test", "min_nsents", "frozen_layers", "recompute"}
        | {"hidden_dropout_prob", "attention_probs_dropout_prob", "initializer_range"}
    )


def run(flags: dict[str, Any]) -> None:
    job = InferenceJob.from_flags(flags)
    read = [*inputs_of(dict(job.settings)), job.test_set, job.checkpoint.folder]
    check_log(job.settings.log_file, read)
    show_notes(job.settings.verbose, job.settings.log_file)
    note_choices(job.settings, flags, job.checkpoint, Options.ignored)
    decode(job)


def decode(job: InferenceJob) -> None:
    log.info(f"decoding {job.test_set} with {job.checkpoint.folder}")
    log.debug(job.settings.model_dump_json(indent=2))
    if not job.settings.do_dec:
        print(f"loss {held_out_loss(job):.4f}")
        return
    check_predictions_folder(job.output)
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
