"""`graphsum experiment`: a grid of systems, trained, decoded and compared.

Each step is a command, whose result is named by all that decides it, so none runs twice.
"""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from graphsum.checkpoints.provenance import input_identities
from graphsum.commands import compare
from graphsum.commands.destinations import check_folder, inputs_of
from graphsum.corpus import corpus_files
from graphsum.data.attachments import attached_files
from graphsum.data.preprocess import shaping_settings
from graphsum.extractive.salience import chosen_salience
from graphsum.graphs.custom import graph_function_identity
from graphsum.inference.job import check_research
from graphsum.runtime.console import log
from graphsum.runtime.cpu import usable_cores
from graphsum.runtime.errors import GraphSumError, UserError
from graphsum.runtime.files import write_text
from graphsum.runtime.identity import identity, package_identity
from graphsum.runtime.ownership import INFER_OUTPUT, is_own_page, not_ours
from graphsum.runtime.user_code import is_custom, short_name
from graphsum.settings.base import Flag, Group, OptionalPath, join_commas, note_no_effect, validated
from graphsum.settings.job import Settings
from graphsum.settings.output import TableSettings
from graphsum.settings.presets import PRESETS, resolve
from graphsum.settings.run import UNSTORED_DECODING, DataPaths
from graphsum.settings.scoring import MetricSettings
from graphsum.settings.search import SearchSettings
from graphsum.text.loading import encoder_vocabulary

GRIDS = PRESETS / "experiments"
VOCABULARY_SIZES = {"paper": 32_000, "small": 8_000}


class Options(MetricSettings, TableSettings):
    """The experiment."""

    name: Annotated[str, Flag.POSITIONAL]
    """A shipped experiment, or a JSON file."""
    train: list[Path]
    """The training corpus."""
    dev: Path
    """The validation corpus."""
    test: Path
    """The test corpus."""
    vocab_path: OptionalPath = None
    """Default: one trained on the training corpus."""
    output: Path = Path("runs/experiments")
    """The folder for everything. Experiments that share it share their shards and runs."""
    max_minutes: PositiveFloat | None = None
    """Train each system's small preset for this long. Default: the papers' presets and budgets."""
    seeds: PositiveInt = 1
    """Train each system this many times, counting up from its random_seed. The table has the
    means, and its intervals cover the seeds too."""
    limit: PositiveInt | None = None
    """Decode only this many clusters, from the start of the test corpus."""
    jobs: PositiveInt = 1
    """Runs at once, each on its share of the cores."""
    workers: PositiveInt = 1
    """Processes of each system, as for train and infer."""


def run(flags: dict[str, Any]) -> None:
    options = validated(Options, flags)
    page = options.output / f"{Path(options.name).stem}.html"
    if page.exists() and not is_own_page(page):
        raise not_ours(page, "output")
    check_folder(page, inputs_of(dict(options)))
    grid = read_grid(options.name)
    results = Experiment(grid, options).run()
    compare.run(
        options.model_dump(
            include={"limit", *MetricSettings.model_fields, *TableSettings.model_fields}
        )
        | {
            "systems": [path for runs in results.values() for path in runs],
            "runs": [len(runs) for runs in results.values()],
            "names": list(results),
            "references": [options.test],
            "published": grid.published,
            "html": page,
        }
    )


class GridEntry(Group):
    paper: str  # its preset at the paper's budget
    small: str | None = None  # and under max_minutes; without one it is then left out
    settings: dict[str, Any] = Field({})  # over either
    search: dict[str, Any] = Field({})  # for decoding alone, so that systems can share a run
    # Values of any settings. Each combination of them is a system.
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field({})

    def variants(self, name: str) -> dict[str, "GridEntry"]:
        found = {}
        searching = {*self.search, *SearchSettings.model_fields, *UNSTORED_DECODING}
        searching -= self.settings.keys()
        for values in product(*self.sweep.values()):
            chosen = dict(zip(self.sweep, values, strict=True))
            settings = self.settings | {k: v for k, v in chosen.items() if k not in searching}
            search = self.search | {k: v for k, v in chosen.items() if k in searching}
            label = " ".join([name, *(f"{k}={join_commas(v)}" for k, v in chosen.items())])
            found[label] = self.model_copy(update={"settings": settings, "search": search})
        return found


class Grid(Group):
    systems: dict[str, GridEntry] = Field(min_length=1)
    baselines: tuple[Literal["lead", "lexrank", "graphrank", "oracle"], ...] = ("lead",)
    max_words: PositiveInt = 260  # of the baselines
    published: Literal["multinews", "wikisum"] | None = None


def read_grid(name: str) -> Grid:
    shipped = sorted(path.stem for path in GRIDS.glob("*.json"))
    path = GRIDS / f"{name}.json" if name in shipped else Path(name)
    if not path.is_file():
        raise UserError(f"{name} is neither a file nor an experiment ({', '.join(shipped)})")
    try:
        return Grid.model_validate(json.loads(path.read_bytes()))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise UserError(f"{path}: {place}: {first['msg'].lower()}") from None
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}") from None


class Experiment:
    def __init__(self, grid: Grid, options: Options) -> None:
        self.grid, self.options = grid, options
        self.size = "small" if options.max_minutes else "paper"
        self.corpora = {"train": options.train, "dev": [options.dev], "test": [options.test]}
        self.digests = {
            split: identity(list(corpus_files(files))) for split, files in self.corpora.items()
        }

    def run(self) -> dict[str, list[Path]]:
        """Each system's summaries for each seed, the baselines first."""
        entries = self.grid.systems
        systems = {
            label: variant
            for name, entry in entries.items()
            if getattr(entry, self.size)
            for label, variant in entry.variants(name).items()
        }
        if skipped := [name for name in entries if not getattr(entries[name], self.size)]:
            log.info(f"leaving out what has no small preset: {', '.join(skipped)}")
        for name, system in systems.items():  # find every mistake before hours are spent
            try:
                settings = resolve(Settings, self._recipe(system) | system.search)
                check_research(settings)
                _graph_function(system, settings)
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
        with ThreadPoolExecutor(self.options.jobs) as pool:  # an error cancels the rest of a map
            list(pool.map(self._train, runs.values()))
            decoded = pool.map(self._decode, flags.values(), [systems[name] for name, _ in flags])
            results = dict(zip(flags, decoded, strict=True))
        baselines = {name: [self._baseline(name)] for name in self.grid.baselines}
        return baselines | {name: [results[name, n] for n in seeds] for name in systems}

    def _recipe(self, system: GridEntry) -> dict[str, Any]:
        budget = {"max_minutes": self.options.max_minutes} if self.options.max_minutes else {}
        settings = {k: v for k, v in system.settings.items() if k != "graph_function"}
        return {"config": getattr(system, self.size), **settings, **budget}

    def _training_flags(self, system: GridEntry, seed_offset: int) -> dict[str, Any]:
        flags = self._recipe(system)
        flags["random_seed"] = resolve(Settings, flags).random_seed + seed_offset
        settings = resolve(Settings, flags)
        function = _graph_function(system, settings)
        flags |= {f"{split}_set": self._shards(split, settings, function) for split in self.corpora}
        name = settings.model.model_name
        if is_custom(name):
            flags["model_name"] = name
        beside = flags["train_set"].name, flags["dev_set"].name, self.options.workers
        return flags | {
            "checkpoints": self._place("runs", short_name(name), _deciding(settings), beside)
        }

    def _shards(self, split: str, settings: Settings, graph_function: str | None) -> Path:
        flags = shaping_settings(settings) | {"graphs": sorted(settings.graph_kinds)}
        if settings.encoder:
            flags["encoder"] = settings.encoder
        vocabulary = encoder_vocabulary(settings.encoder) if settings.encoder else self._vocabulary
        deciding = flags | attached_files(flags), vocabulary, self.digests[split]
        code = graph_function and graph_function_identity(graph_function)
        folder = self._place("shards", split, deciding, code)
        if not folder.exists():
            flags["vocab_path"] = None if settings.encoder else self._vocabulary
            flags["graph_function"] = graph_function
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
        settings = resolve(Settings, self._recipe(system) | system.search)
        folder = self._place(
            "results", run.name, _deciding(settings), sorted(system.search), test_set.name, limit
        )
        if not (folder / INFER_OUTPUT).exists():
            flags = {"init_checkpoint": run, "test_set": test_set, "decode_path": folder}
            flags |= settings.model_dump(include=UNSTORED_DECODING)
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
        words = [
            f"--{flag}={join_commas(value)}" for flag, value in flags.items() if value is not None
        ]
        with notes.open("ab") as file:
            command = [sys.executable, "-m", "graphsum", name, *map(str, arguments), *words]
            finished = subprocess.run(command, stdout=subprocess.PIPE, stderr=file)
        if finished.returncode:
            last = notes.read_text(errors="replace").strip().rpartition("\n")[2]
            error = GraphSumError(f"{name} stopped: {last.removeprefix('graphsum: ')} ({notes})")
            error.exit_code = max(finished.returncode, 1)
            raise error
        return finished.stdout.decode()


def _graph_function(system: GridEntry, settings: Settings) -> str | None:
    """The one that its shards need. A sweep of graph_type has systems that read no custom graph."""
    name = system.settings.get("graph_function")
    swept = [join_commas(kinds) for kinds in system.sweep.get("graph_type", [settings.graph_type])]
    if name and not any("custom" in str(kinds) for kinds in swept):
        raise UserError("graph_function makes the custom graph; add custom to graph_type")
    if not name or "custom" not in settings.graph_kinds:
        return None
    graph_function_identity(str(name))  # refuses one that is not there
    return str(name)


def _deciding(settings: Settings) -> dict[str, Any]:
    """The values, with each file's content in place of its path."""
    values = settings.flat() | dict.fromkeys(["config", *DataPaths.model_fields])
    return values | input_identities(settings) | {"class": short_name(settings.model.model_name)}
