"""Our checkpoints: a folder that holds all that inference and resuming need."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.numpy
from safetensors import SafetensorError

from graphsum.atomic import atomic_folder
from graphsum.checkpoints.base import Checkpoint, Progress, Shapes, checked
from graphsum.data.batching import Array
from graphsum.errors import GraphSumError, UserError
from graphsum.text import Tokenizer

FORMAT_VERSION = 1
WEIGHTS = "model.safetensors"
SETTINGS = "settings.json"
VOCABULARY = "vocab.model"
OPTIMIZER = "optimizer.safetensors"
PROGRESS = "progress.json"
RESTORE = "restore it, or use an earlier checkpoint"


def write_checkpoint(
    folder: Path,
    weights: dict[str, Array],
    adam_state: dict[str, Array],
    settings: Mapping[str, Any],
    tokenizer: Tokenizer,
    progress: Progress,
) -> None:
    header = {"version": FORMAT_VERSION, "vocabulary": tokenizer.fingerprint, "settings": settings}
    try:
        with atomic_folder(folder) as scratch:
            for name, tensors in ((WEIGHTS, weights), (OPTIMIZER, adam_state)):
                safetensors.numpy.save_file(tensors, scratch / name)
            for name, values in ((SETTINGS, header), (PROGRESS, asdict(progress))):
                (scratch / name).write_text(json.dumps(values, indent=2) + "\n", encoding="utf-8")
            tokenizer.save(scratch)
    except (OSError, SafetensorError) as error:
        raise GraphSumError(
            f"could not write {folder}: {error}. Earlier checkpoints are whole; "
            "make room and run the same command to resume"
        ) from None


class NativeCheckpoint(Checkpoint):
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        header = self._read_json(SETTINGS)
        if header.get("version") != FORMAT_VERSION:
            raise UserError(
                f"{folder} has checkpoint format {header.get('version')}, and this GraphSum reads "
                f"format {FORMAT_VERSION}; upgrade it"
            )
        self.settings = header["settings"]
        self.vocab_path = folder / VOCABULARY
        self._vocabulary = header["vocabulary"]

    def weights(self, shapes: Shapes) -> dict[str, Array]:
        return self._read_tensors(WEIGHTS, shapes)

    def adam_state(self, shapes: Shapes) -> dict[str, Array]:
        return self._read_tensors(OPTIMIZER, shapes)

    def progress(self) -> Progress:
        return Progress(**self._read_json(PROGRESS))

    def updates_done(self) -> int:
        return self.progress().step

    def check_vocabulary(self, tokenizer: Tokenizer) -> None:
        if tokenizer.fingerprint != self._vocabulary:
            raise UserError(
                f"the vocabulary is not the one that {self.folder} was trained with; "
                "leave out --vocab_path to use the checkpoint's own"
            )

    def _read_json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except (OSError, ValueError, TypeError):
            raise UserError(f"{self.folder / name} is missing or damaged; {RESTORE}") from None

    def _read_tensors(self, name: str, shapes: Shapes) -> dict[str, Array]:
        path = self.folder / name
        try:
            tensors = safetensors.numpy.load_file(path)
        except (OSError, SafetensorError) as error:
            raise UserError(f"{path} is missing, cut or damaged ({error}); {RESTORE}") from None
        if missing := sorted(shapes.keys() - tensors.keys()):
            raise UserError(f"{path} lacks the tensor {missing[0]}; {RESTORE}")
        if extra := sorted(tensors.keys() - shapes.keys()):
            raise UserError(f"{path} has a tensor {extra[0]} that the model lacks; {RESTORE}")
        return {key: checked(tensors[key], shapes[key], f"{key} in {path}") for key in shapes}
