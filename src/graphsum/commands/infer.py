"""`graphsum infer`: a checkpoint and a test set to summaries and their scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from graphsum import inference
from graphsum.checkpoints.loading import note_choices
from graphsum.commands.arguments import InFolder, as_flags
from graphsum.commands.destinations import check_log, inputs_of
from graphsum.corpus import Cluster
from graphsum.evaluation import perl
from graphsum.evaluation.report import Report
from graphsum.inference import InferenceJob, Prediction
from graphsum.inference.outputs import check_predictions_folder
from graphsum.runtime.console import log, more_notes
from graphsum.runtime.errors import UserError
from graphsum.runtime.ownership import PREDICTIONS
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.data import InputSettings, ShardSettings
from graphsum.settings.job import Settings
from graphsum.settings.run import IgnoredSettings
from graphsum.settings.scoring import ScoringSettings
from graphsum.settings.training import TrainingSettings
from graphsum.training import demo


class Options(Settings):
    common = (
        *("init_checkpoint", "test_set", "decode_path", "config", "limit", "beam_size"),
        *("min_out_len", "max_out_len", "compute_type", "threads", "workers"),
    )
    ignored = frozenset(
        {*IgnoredSettings.model_fields, *TrainingSettings.model_fields, *ShardSettings.model_fields}
        - {*InputSettings.model_fields, "entity_markers", "salience", "max_pass_tokens"}
        - {"random_seed"}
        | {"train_set", "do_train", "do_val", "do_test", "min_nsents", "frozen_layers", "recompute"}
        | {"hidden_dropout_prob", "attention_probs_dropout_prob", "initializer_range"}
    )


@dataclass(frozen=True)
class Predictions(InFolder):
    """Under Paddle's launcher, only the first process gets summaries."""

    summaries: Sequence[Prediction] = field(default=(), repr=False)  # in the test set's order
    scores: dict[str, Any] | None = None  # what `evaluate --json` prints
    loss: float | None = None  # in place of both, without do_dec
    _printed: str = field(default="", repr=False)

    def __str__(self) -> str:
        return self._printed


def infer(**flags: Any) -> Predictions:
    """Decode a test set with a checkpoint, write the summaries, and score them."""
    flags = as_flags("infer", Options, flags)
    job = InferenceJob.from_flags(flags)
    read = [*inputs_of(dict(job.settings)), job.test_set, job.checkpoint.folder]
    check_log(job.settings.log_file, read)
    with more_notes(job.settings.verbose, job.settings.log_file):
        note_choices(job.settings, flags, job.checkpoint, Options.ignored)
        _note_unused(job.settings, flags)
        return decode(job)


def run(flags: dict[str, Any]) -> None:
    if printed := str(infer(**flags)):
        print(printed)


def decode(job: InferenceJob) -> Predictions:
    work = f"scoring {job.settings.candidates} on" if job.candidates else "decoding"
    log.info(f"{work} {job.test_set} with {job.checkpoint.folder}")
    log.debug(job.settings.model_dump_json(indent=2))
    if not job.settings.do_dec:
        loss = inference.held_out_loss(job)
        return Predictions(job.output, loss=loss, _printed=f"loss {loss:.4f}")
    check_predictions_folder(job.output)
    _check_candidates_stay(job)
    if job.settings.report_rouge and job.settings.scorer == "perl":
        list(perl.score_all([], 1))  # if it cannot run, say so before the decoding
    predictions = inference.infer(job)
    if predictions is None:
        return Predictions(job.output)
    report = _report(job, predictions)
    if job.candidates:
        lines = _likelihood(predictions)
    else:
        lines = [*demo.describe(job, predictions)] if demo.is_demo(job) else []
    printed = "\n".join([*lines, *([str(report)] if report else [])])
    return Predictions(job.output, predictions, report.as_dict() if report else None, None, printed)


def _note_unused(settings: Settings, flags: dict[str, Any]) -> None:
    if not settings.sampling:
        note_no_effect(given(flags) & {"random_seed"}, "infer without sampling")
    if settings.sampling or settings.candidates:
        note_no_effect(given(flags) & {"beam_size"}, "sampling or scoring")


def _check_candidates_stay(job: InferenceJob) -> None:
    for path in inputs_of({"candidates": job.settings.candidates}):
        if any(map(path.samefile, job.output.glob(f"{PREDICTIONS}.*"))):
            raise UserError(f"the scores would replace {path}; choose another --decode_path")


def _likelihood(predictions: Sequence[Prediction]) -> list[str]:
    tokens = sum(prediction.tokens or 0 for prediction in predictions)
    total = math.fsum(prediction.log_prob or 0 for prediction in predictions)
    return [f"{'log_prob':<11}{total / tokens:.4f} a token, over {tokens:,}"] if tokens else []


def _report(job: InferenceJob, predictions: Sequence[Prediction]) -> Report | None:
    scored = [prediction for prediction in predictions if prediction.references]
    if len(scored) < len(predictions):
        log.info(f"{len(predictions) - len(scored):,} clusters have no reference to score against")
    if not (job.settings.report_rouge and scored):
        return None
    clusters = [Cluster(p.id, (), tuple(p.references)) for p in scored]
    scoring = ScoringSettings(scorer=job.settings.scorer, evaluate_blue=job.settings.evaluate_blue)
    return Report.of([p.summary for p in scored], clusters, scoring)
