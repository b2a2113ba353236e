"""Each step is a command, whose result is named by all that decides it, so none runs twice."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

from graphsum.checkpoints.provenance import input_identities
from graphsum.commands.experiment.grid import Grid, GridEntry
from graphsum.corpus import corpus_files
from graphsum.data.attachments import attached_files
from graphsum.data.preprocess import shaping_settings
from graphsum.evaluation.summary_files import INFER_OUTPUT
from graphsum.extractive.salience.storage import chosen_salience
from graphsum.runtime.console import log
from graphsum.runtime.cpu import usable_cores
from graphsum.runtime.errors import GraphSumError, UserError
from graphsum.runtime.files import write_text
from graphsum.runtime.identity import identity, package_identity
from graphsum.runtime.user_code import is_custom, short_name
from graphsum.settings.base import note_no_effect
from graphsum.settings.experiment import ExperimentSettings
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve
from graphsum.settings.run import DataPaths
from graphsum.text.loading import encoder_vocabulary

VOCABULARY_SIZES = {"paper": 32_000, "small": 8_000}


class Experiment:
    def __init__(self, grid: Grid, options: ExperimentSettings) -> None:
        self.grid, self.options = grid, options
        self.size = "small" if options.max_minutes else "paper"
        self.corpora = {"train": options.train, "dev": [options.dev], "test": [options.test]}
        self.digests = {
            split: identity(list(corpus_files(files))) for split, files in self.corpora.items()
        }

    def run(self) -> dict[str, list[Path]]:
        """Each system's summaries for each seed, the baselines first."""
        systems = {
            name: entry for name, entry in self.grid.systems.items() if getattr(entry, self.size)
        }
        if skipped := [name for name in self.grid.systems if name not in systems]:
            log.info(f"leaving out what has no small preset: {', '.join(skipped)}")
        for name, system in systems.items():  # find every mistake before hours are spent
            try:
                settings = resolve(Settings, self._recipe(system) | system.search)
            except UserError as error:
                raise UserError(f"system {name}: {error}") from None
            if settings.salience or settings.salience_reward:
                chosen_salience(settings, "salience_reward")
            note_no_effect({*system.settings, *system.search} & settings.inactive(), name)
        seeds = range(self.options.seeds)
        flags = {
            (name, n): self._training_flags(systems[name], n) for n in seeds for name in systems
        }
        runs = {run["checkpoints"]: run for run in flags.values()}
        pool = ThreadPoolExecutor(self.options.jobs)
        try:
            list(pool.map(self._train, runs.values()))
            decoded = pool.map(self._decode, flags.values(), [systems[name] for name, _ in flags])
            results = dict(zip(flags, decoded, strict=True))
        finally:
            pool.shutdown(cancel_futures=True)
        baselines = {name: [self._baseline(name)] for name in self.grid.baselines}
        return baselines | {name: [results[name, n] for n in seeds] for name in systems}

    def _recipe(self, system: GridEntry) -> dict[str, Any]:
        budget = {"max_minutes": self.options.max_minutes} if self.options.max_minutes else {}
        return {"config": getattr(system, self.size), **system.settings, **budget}

    def _training_flags(self, system: GridEntry, seed_offset: int) -> dict[str, Any]:
        flags = self._recipe(system)
        flags["random_seed"] = resolve(Settings, flags).random_seed + seed_offset
        settings = resolve(Settings, flags)
        flags |= {f"{split}_set": self._shards(split, settings) for split in self.corpora}
        name = settings.model.model_name
        if is_custom(name):
            flags["model_name"] = name
        beside = flags["train_set"].name, flags["dev_set"].name, self.options.workers
        return flags | {
            "checkpoints": self._place("runs", short_name(name), _deciding(settings), beside)
        }

    def _shards(self, split: str, settings: Settings) -> Path:
        flags = shaping_settings(settings) | {"graphs": settings.graph_type}
        if settings.encoder:
            flags["encoder"] = settings.encoder
        vocabulary = encoder_vocabulary(settings.encoder) if settings.encoder else self._vocabulary
        deciding = flags | attached_files(flags), vocabulary, self.digests[split]
        folder = self._place("shards", split, deciding)
        if not folder.exists():
            flags["vocab_path"] = None if settings.encoder else self._vocabulary
            self._command(folder, "preprocess", self.corpora[split], flags | {"output": folder})
        return folder

    @cached_property
    def _vocabulary(self) -> Path:
        size = VOCABULARY_SIZES[self.size]
        path = self._place("shards", "vocab", size, self.digests["train"]).with_suffix(".model")
        if not (self.options.vocab_path or path.exists()):
            self._command(path, "vocab", self.options.train, {"size": size, "output": path})
        return self.options.vocab_path or path

    def _train(self, flags: Mapping[str, Any]) -> None:
        done = flags["checkpoints"].with_suffix(".done")
        if not (done.exists() and flags["checkpoints"].exists()):
            self._command(flags["checkpoints"], "train", [], {**flags, **self._hardware()})
            done.touch()

    def _decode(self, training: Mapping[str, Any], system: GridEntry) -> Path:
        run, test_set, limit = training["checkpoints"], training["test_set"], self.options.limit
        search = _deciding(resolve(Settings, self._recipe(system) | system.search))
        folder = self._place(
            "results", run.name, search, sorted(system.search), test_set.name, limit
        )
        if not (folder / INFER_OUTPUT).exists():
            flags = {"init_checkpoint": run, "test_set": test_set, "decode_path": folder}
            flags |= {**system.search, "limit": limit, "report_rouge": False}
            flags["model_name"] = training.get("model_name")
            self._command(folder, "infer", [], flags | self._hardware())
        return folder

    def _baseline(self, name: str) -> Path:
        flags = {"model": name, "max_words": self.grid.max_words, "limit": self.options.limit}
        path = self._place("results", name, flags, self.digests["test"]).with_suffix(".jsonl")
        if not path.exists():
            write_text(path, self._command(path, "summarize", ["--json", self.options.test], flags))
        return path

    def _hardware(self) -> dict[str, int]:
        workers = self.options.workers
        return {
            "workers": workers,
            "threads": max(1, usable_cores() // self.options.jobs // workers),
        }

    def _place(self, kind: str, label: str, *deciding: object) -> Path:
        return self.options.output / kind / f"{label}-{identity(deciding, package_identity())[:8]}"

    def _command(
        self, result: Path, name: str, arguments: Sequence[object], flags: Mapping[str, Any]
    ) -> str:
        notes = result.with_suffix(".log")
        notes.parent.mkdir(parents=True, exist_ok=True)
        log.info(f"{name}: {result}")
        words = [f"--{flag}={value}" for flag, value in flags.items() if value is not None]
        with notes.open("ab") as file:
            command = [sys.executable, "-m", "graphsum", name, *map(str, arguments), *words]
            finished = subprocess.run(command, stdout=subprocess.PIPE, stderr=file)
        if finished.returncode:
            last = notes.read_text(errors="replace").strip().rpartition("\n")[2]
            error = GraphSumError(f"{name} stopped: {last.removeprefix('graphsum: ')} ({notes})")
            error.exit_code = max(finished.returncode, 1)
            raise error
        return finished.stdout.decode()


def _deciding(settings: Settings) -> dict[str, Any]:
    """The values, with each file's content in place of its path."""
    values = settings.flat() | dict.fromkeys(["config", *DataPaths.model_fields])
    return values | input_identities(settings) | {"class": short_name(settings.model.model_name)}
