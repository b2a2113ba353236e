"""Our checkpoints: a folder that holds all that inference and resuming need."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError, safe_open

from graphsum.checkpoints.base import Checkpoint, Progress, Shapes, check_names, checked
from graphsum.checkpoints.checksum import read_verified, write_with_checksum
from graphsum.checkpoints.migrations import FORMAT_VERSION, migrated
from graphsum.checkpoints.run_folder import saving
from graphsum.data.attachments import Attachments, located, write_attachments
from graphsum.data.batching import Array
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_folder
from graphsum.runtime.identity import identity
from graphsum.settings.job import Recipe
from graphsum.text import Tokenizer
from graphsum.text.loading import stored_vocabulary

WEIGHTS = "model.safetensors"
SETTINGS = "settings.json"
OPTIMIZER = "optimizer.safetensors"
PROGRESS = "progress.json"
RESTORE = "restore it, or use an earlier checkpoint"


def write_checkpoint(
    folder: Path,
    weights: dict[str, Array],
    optimizer_state: dict[str, Array],
    settings: Mapping[str, Any],
    tokenizer: Tokenizer,
    progress: Progress,
    inputs: Mapping[str, str],
    attachments: Attachments,
) -> None:
    header = {"version": FORMAT_VERSION, "vocabulary": tokenizer.fingerprint, "inputs": inputs}
    with saving(folder), atomic_folder(folder) as scratch:
        header["settings"] = {**settings, **write_attachments(scratch, attachments)}
        for name, tensors in ((WEIGHTS, weights), (OPTIMIZER, optimizer_state)):
            write_with_checksum(scratch / name, tensors)
        for name, values in ((SETTINGS, header), (PROGRESS, asdict(progress))):
            (scratch / name).write_text(json.dumps(values, indent=2) + "\n", encoding="utf-8")
        tokenizer.save(scratch)


class NativeCheckpoint(Checkpoint):
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stored_header = header = self._read_json(SETTINGS)  # before any migration
        version = header.get("version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise UserError(
                f"{folder} has checkpoint format {version}, and this GraphSum reads up to "
                f"{FORMAT_VERSION}; upgrade it"
            )
        whole = isinstance(header.get("settings"), dict) and "vocabulary" in header
        if version not in range(1, FORMAT_VERSION + 1) or not whole:
            raise self._damaged(SETTINGS)
        header = migrated(header)
        self.settings, self.inputs = located(folder, header["settings"]), header.get("inputs", {})
        self.vocab_path = stored_vocabulary(folder)
        self.vocabulary = header["vocabulary"]  # its fingerprint

    def identity(self) -> str:
        if not (self.folder / WEIGHTS).is_file():
            raise self._damaged(WEIGHTS)
        return identity(self.folder / WEIGHTS)

    def newer_settings(self) -> set[str]:
        return Recipe.flags().keys() - self.settings.keys()

    def weight_shapes(self) -> Shapes:
        try:
            with safe_open(self.folder / WEIGHTS, "np") as file:
                names = file.keys()
                return {name: tuple(file.get_slice(name).get_shape()) for name in names}
        except (OSError, SafetensorError):
            raise self._damaged(WEIGHTS) from None

    def weights(self, shapes: Shapes) -> dict[str, Array]:
        return self._read_tensors(WEIGHTS, shapes)

    def optimizer_state(self, shapes: Shapes) -> dict[str, Array]:
        return self._read_tensors(OPTIMIZER, shapes)

    def progress(self) -> Progress:
        if not all((self.folder / name).exists() for name in (PROGRESS, OPTIMIZER)):
            raise UserError(
                f"{self.folder} has no training state ({PROGRESS} and {OPTIMIZER}); give it as "
                "--init_pretraining_params to start a new run from its weights"
            )
        return self._read_progress()

    def best_step(self) -> int | None:
        """That of its run, so far as this checkpoint knows."""
        return self._read_progress().best_step if (self.folder / PROGRESS).exists() else None

    def updates_done(self) -> int:
        return self.progress().step

    def check_vocabulary(self, tokenizer: Tokenizer) -> None:
        if tokenizer.fingerprint != self.vocabulary:
            raise UserError(
                f"the vocabulary is not the one that {self.folder} was trained with; "
                "leave out --vocab_path to use the checkpoint's"
            )

    def _damaged(self, name: str) -> UserError:
        return UserError(f"{self.folder / name} is missing or damaged; {RESTORE}")

    def _read_progress(self) -> Progress:
        values = self._read_json(PROGRESS)
        if "step" not in values:
            raise self._damaged(PROGRESS)
        try:
            return TypeAdapter(Progress).validate_python(values)
        except ValidationError:
            raise self._damaged(PROGRESS) from None

    def _read_json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except (OSError, ValueError, TypeError):
            raise self._damaged(name) from None

    def _read_tensors(self, name: str, shapes: Shapes) -> dict[str, Array]:
        path = self.folder / name
        try:
            tensors = read_verified(path)
        except (OSError, SafetensorError, TypeError) as error:  # TypeError: bfloat16
            raise UserError(f"{path} is missing, cut or damaged ({error}); {RESTORE}") from None
        check_names(tensors.keys(), shapes.keys(), path, RESTORE)
        return {key: checked(tensors[key], shapes[key], f"{key} in {path}") for key in shapes}
