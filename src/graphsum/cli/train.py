"""`graphsum train`"""

from pathlib import Path
from typing import Any

from graphsum.checkpoints.run_folder import run_folder
from graphsum.cli import infer
from graphsum.cli.destinations import check_log, inputs_of
from graphsum.display.console import show_notes
from graphsum.errors import UserError
from graphsum.experiment.demo import with_demo_data
from graphsum.experiment.validation import summarize_examples
from graphsum.inference.job import InferenceJob
from graphsum.inference.outputs import check_predictions_folder
from graphsum.recipes.presets import chosen_settings, run_settings
from graphsum.recipes.settings import Settings
from graphsum.salience.storage import NAME
from graphsum.settings.release import IgnoredSettings
from graphsum.training import train
from graphsum.training.salience import train_salience


class Options(Settings):
    ignored = frozenset(IgnoredSettings.model_fields)


def run(flags: dict[str, Any]) -> None:
    options = run_settings(flags)
    check_log(options.log_file, [*inputs_of(chosen_settings(flags)), run_folder(flags)])
    show_notes(options.verbose, options.log_file)
    if not (options.do_train or options.do_test):
        raise UserError("do_train and do_test are both false; set one of them to true")
    if options.do_test and options.do_dec:  # now, rather than after the training
        check_predictions_folder(options.decode_path or Path("results"))
    if chosen_settings(flags).get("model_name") == NAME:
        train_salience(flags)
        return
    if options.do_train:
        flags = with_demo_data(flags)
        train(flags, summarize_examples)
        trained = {"init_checkpoint": run_folder(flags), "init_pretraining_params": None}
        flags = flags | trained
    if options.do_test:
        infer.decode(InferenceJob.from_flags(flags))
