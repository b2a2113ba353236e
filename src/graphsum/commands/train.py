"""`graphsum train`: shards to a run of checkpoints."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from graphsum import training
from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.run_folder import run_folder, saved_steps
from graphsum.commands.arguments import InFolder, as_flags
from graphsum.commands.destinations import check_log, inputs_of
from graphsum.commands.infer import Predictions, decode
from graphsum.extractive.salience import NAME
from graphsum.inference.job import InferenceJob
from graphsum.inference.outputs import check_predictions_folder
from graphsum.runtime.console import more_notes
from graphsum.runtime.errors import UserError
from graphsum.runtime.processes import is_first_process, is_supervised
from graphsum.settings.job import Settings
from graphsum.settings.presets import chosen_settings, run_settings
from graphsum.settings.run import IgnoredSettings
from graphsum.training.curves import curves_as_html, write_curves_page
from graphsum.training.demo import with_demo_data
from graphsum.training.metrics import read_metrics
from graphsum.training.salience import train_salience
from graphsum.training.signals import signal_passed_on


class Options(Settings):
    common = (
        *("config", "model_name", "train_set", "dev_set", "test_set", "checkpoints"),
        *("max_steps", "max_minutes", "epoch", "batch_size", "learning_rate", "random_seed"),
        *("init_checkpoint", "threads", "workers"),
    )
    ignored = frozenset(IgnoredSettings.model_fields)


@dataclass(frozen=True)
class Run(InFolder):
    checkpoint: Path | None  # its best step, or else its last
    metrics: list[dict[str, Any]] = field(repr=False)  # the lines of metrics.jsonl
    predictions: Predictions | None = None  # with do_test

    def _repr_html_(self) -> str | None:
        return curves_as_html(self.metrics) if self.metrics else None


def train(**flags: Any) -> Run:
    """Train a model, or resume its run. Without data, the synthetic demo.

    Ctrl-C, SIGTERM or SIGHUP reaches the caller's handler once the update in hand is saved.
    """
    with signal_passed_on():
        return _train(flags)


def run(flags: dict[str, Any]) -> None:
    if printed := str(_train(flags).predictions or ""):
        print(printed)


def _train(keywords: Mapping[str, Any]) -> Run:
    flags = as_flags("train", Options, keywords)
    options = run_settings(flags)
    check_log(options.log_file, [*inputs_of(chosen_settings(flags)), run_folder(flags)])
    with more_notes(options.verbose, options.log_file):
        if not (options.do_train or options.do_test):
            raise UserError("do_train and do_test are both false; set one of them to true")
        if options.do_test and options.do_dec:  # now, rather than after the training
            check_predictions_folder(options.results_folder)
        if chosen_settings(flags).get("model_name") == NAME:
            folder = train_salience(flags)
            return Run(folder, folder, [])
        run = Run(run_folder(flags), None, [])
        if options.do_train:
            flags = with_demo_data(flags)
            training.train(flags)
            flags |= {"init_checkpoint": run_folder(flags), "init_pretraining_params": None}
            run = _run_in(run_folder(flags))
        if options.do_test:
            return replace(run, predictions=decode(InferenceJob.from_flags(flags)))
        return run


def _run_in(folder: Path) -> Run:
    metrics = read_metrics(folder)
    # Workers that GraphSum launched leave the page to their supervisor.
    if metrics and is_first_process() and not is_supervised():
        write_curves_page(folder, metrics)
    return Run(folder, open_checkpoint(folder).folder if saved_steps(folder) else None, metrics)
