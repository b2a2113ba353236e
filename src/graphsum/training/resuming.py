"""A run goes on only as what it began as. Every setting counts, unless it is listed here."""

from collections.abc import Mapping
from pathlib import Path

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.native import NativeCheckpoint
from graphsum.checkpoints.provenance import input_identities
from graphsum.checkpoints.run_folder import saved_steps, step_folder
from graphsum.data import Dataset
from graphsum.runtime.errors import UserError
from graphsum.settings.data import InputSettings, ShardSettings
from graphsum.settings.job import Settings
from graphsum.settings.presets import RUN_LENGTH
from graphsum.settings.run import DataPaths
from graphsum.settings.search import SearchSettings
from graphsum.training.settings import batches_per_update

FREE = {
    *RUN_LENGTH,
    *("save_steps", "keep_checkpoints", "skip_steps", "max_pass_tokens", "recompute"),
    # The best step is measured again when these change.
    *("validation_steps", "fit_validation_steps", "max_dev_examples", "select_by", "patience"),
    *SearchSettings.model_fields,
    # These are compared by content.
    *DataPaths.model_fields,
    *(ShardSettings.model_fields.keys() - InputSettings.model_fields.keys()),
    "model_name",
}


def last_checkpoint(folder: Path) -> NativeCheckpoint | None:
    steps = saved_steps(folder)
    if not steps:
        return None
    checkpoint = open_checkpoint(step_folder(folder, steps[-1]))
    if not isinstance(checkpoint, NativeCheckpoint):
        raise UserError(
            f"{folder} holds the release's checkpoints; choose another --checkpoints folder, "
            f"and give {checkpoint.folder} as --init_checkpoint"
        )
    return checkpoint


def run_inputs(settings: Settings, train_set: Dataset, run: Path, is_new: bool) -> dict[str, str]:
    """The identities of the files that it is made from, by setting."""
    inputs = input_identities(settings)
    for name in ("init_checkpoint", "init_pretraining_params"):
        path = getattr(settings, name)
        if is_new:
            inputs.setdefault(name, "none")
        elif path and run.resolve() in (path.resolve(), path.resolve().parent):
            inputs.pop(name, None)  # the release's way to resume
    return inputs | ({"graph_function": graph} if (graph := train_set.custom_graph) else {})


def check_same_run(
    last: NativeCheckpoint, settings: Settings, train_set: Dataset, inputs: Mapping[str, str]
) -> None:
    run, progress = last.folder.parent, last.progress()
    if progress.data_fingerprint != train_set.fingerprint:
        raise _another_run(run, f"on other data than {train_set.path}")
    values, ignored = settings.flat(), FREE | settings.inactive()
    if progress.batches_per_update:
        ignored.add("accumulate_steps")
    for name, stored in last.settings.items():
        if name not in ignored and values.get(name, stored) != stored:
            raise _another_run(run, f"with {name} {stored}, not {values[name]}")
    if progress.batches_per_update not in (None, batches := batches_per_update(settings)):
        counts = f"{progress.batches_per_update}, not {batches}"
        raise _another_run(run, f"whose workers times accumulate_steps is {counts}")
    for name, content in inputs.items():
        if last.inputs.get(name, content) != content:
            raise _another_run(run, f"from another {name}, or from an earlier version of it")


def _another_run(run: Path, difference: str) -> UserError:
    return UserError(
        f"{run} holds a run {difference}; choose another --checkpoints folder, with "
        "--init_checkpoint or --init_pretraining_params if it is to build on this one"
    )
