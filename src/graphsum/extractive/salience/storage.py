"""A salience model on disk: one safetensors file, and no pickle."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from graphsum.extractive.salience.model import SalienceModel
from graphsum.extractive.salience.priors import Priors
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_file
from graphsum.runtime.identity import stamp
from graphsum.settings.data import SalienceChoice

NAME = "salience"  # its --model_name
FILE = f"{NAME}.safetensors"
VERSION = 1


def holds_salience(folder: Path) -> bool:
    return (folder / FILE).is_file()


def write_salience(folder: Path, model: SalienceModel) -> None:
    tensors = model.priors._asdict() | {"trees": np.frombuffer(model.trees.encode(), np.uint8)}
    header = {"salience_version": str(VERSION), "sha256": _checksum(model)}
    with atomic_file(folder / FILE) as scratch:
        scratch.write_bytes(safetensors.numpy.save(tensors, header))


def chosen_salience(settings: SalienceChoice, purpose: str) -> SalienceModel:
    if not settings.salience:
        raise UserError(f"{purpose} needs --salience, the folder of `train --model_name {NAME}`")
    return read_salience(Path(settings.salience))


def read_salience(folder: Path) -> SalienceModel:
    """Read once in each process, however often it is asked for."""
    if not holds_salience(folder):
        raise UserError(f"{folder} has no {FILE}; make one with `train --model_name salience`")
    return _read(folder / FILE, stamp(folder / FILE))


@lru_cache(maxsize=2)
def _read(path: Path, _stamp: object) -> SalienceModel:
    damaged = UserError(f"{path} is cut or damaged; restore it, or train it again")
    try:
        with safe_open(path, "np") as file:
            header = file.metadata() or {}
            version = int(header["salience_version"])
            if version == VERSION:
                keys, counts, trees = map(file.get_tensor, ("keys", "counts", "trees"))
                model = SalienceModel(Priors(keys, counts), trees.tobytes().decode())
    except (SafetensorError, KeyError, ValueError):
        raise damaged from None
    if version != VERSION:
        raise UserError(
            f"{path} has format {version}, and this GraphSum reads {VERSION}; upgrade it"
        )
    if header.get("sha256") != _checksum(model):
        raise damaged
    return model


def _checksum(model: SalienceModel) -> str:
    parts = model.priors.keys.tobytes(), model.priors.counts.tobytes(), model.trees.encode()
    return hashlib.sha256(b"".join(parts)).hexdigest()
