"""`train --model_name salience`, which reads a corpus and needs no Paddle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from graphsum.checkpoints.run_folder import run_folder, saved_steps
from graphsum.corpus import read_corpus
from graphsum.extractive.salience import FILE, NAME, fit, holds_salience, write_salience
from graphsum.runtime.console import log
from graphsum.runtime.cpu import usable_cores
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import require_writable
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.presets import chosen_settings, resolve
from graphsum.settings.run import DataPaths, Hardware
from graphsum.settings.training import BatchSettings

_READ = {"train_set", "threads", "random_seed"}
_ABOUT_THE_RUN = {"model_name", "config", "checkpoints", "log_file", "verbose"}


class _Options(DataPaths, Hardware, BatchSettings):
    pass


def train_salience(flags: Mapping[str, Any]) -> Path:
    chosen = chosen_settings(flags)
    options = resolve(_Options, {name: chosen[name] for name in _READ & chosen.keys()})
    note_no_effect(given(chosen) - _READ - _ABOUT_THE_RUN, NAME)
    folder = run_folder(flags, NAME)
    if not options.train_set:
        raise UserError(f"{NAME} trains on a corpus; give its file or folder as --train_set")
    if holds_salience(folder) or saved_steps(folder):
        raise UserError(
            f"{folder} holds a trained model; remove it, or choose another --checkpoints"
        )
    require_writable(folder / FILE)
    threads = options.threads or usable_cores()
    write_salience(folder, fit(read_corpus(options.train_set), threads, options.random_seed))
    log.info(f"finished with {folder}")
    return folder
