"""A pretrained model's safetensors: one file or several shards, in any floating-point type."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from graphsum.data.batching import Array
from graphsum.runtime.errors import UserError
from graphsum.runtime.hub import MissingFileError, first_model_file, has_file, model_files

RESTORE = "download it again, or choose another model"
_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_PICKLES = ("pytorch_model.bin", "pytorch_model.bin.index.json")


def safetensors_files(model: str) -> list[Path]:
    try:
        path = first_model_file(model, (_WHOLE, _INDEX))
    except MissingFileError:
        if not any(has_file(model, name) for name in _PICKLES):
            raise
        raise UserError(
            f"{model} has its weights only as PyTorch's .bin files, which GraphSum does not read; "
            "load it in Transformers, and give the folder that save_pretrained then writes"
        ) from None
    return [path] if path.name == _WHOLE else model_files(model, *_shard_names(path))


def tensor_names(path: Path) -> list[str]:
    with _opened(path) as file:
        return list(file.keys())


def read_tensor(path: Path, name: str) -> Array:
    """As float32. The file is opened for each, so that its pages do not pile up in memory."""
    with _opened(path) as file:
        if file.get_slice(name).get_dtype() == "BF16":
            return _read_bfloat16(path, name)
        return np.asarray(file.get_tensor(name), np.float32)


def _shard_names(index: Path) -> list[str]:
    try:
        names = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
        if names and all(Path(name).name == name for name in names):
            return names
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise UserError(f"{index} does not list shards that lie beside it; {RESTORE}")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "np") as file:
            yield file
    except (OSError, SafetensorError) as error:
        raise UserError(f"{path} is cut or damaged ({error}); {RESTORE}") from None
    except (TypeError, AttributeError):  # NumPy lacks the type
        raise UserError(f"{path} is quantised; choose a model with 16 or 32 bits") from None


def _read_bfloat16(path: Path, name: str) -> Array:
    """NumPy has no bfloat16, so the library cannot return one. It is a float32's upper half."""
    with path.open("rb") as file:
        entry = json.loads(file.read(int.from_bytes(file.read(8), "little")))[name]
        start, end = entry["data_offsets"]
        halves = np.fromfile(file, "<u2", (end - start) // 2, offset=start)
    return (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
