"""A checksum of our tensors, kept in their file's own header."""

import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from graphsum.data.batching import Array

KEY = "graphsum_crc32"  # it is to catch accidents, at a fraction of SHA-256's cost


def write_with_checksum(
    path: Path, tensors: dict[str, Array], header: Mapping[str, str] | None = None
) -> None:
    """With no other `header`, equal tensors give equal bytes. They are not copied in memory."""
    path.write_bytes(b"")
    usual_mode = path.stat().st_mode  # `save_file` would let only the owner read
    try:
        safetensors.numpy.save_file(tensors, path, {**(header or {}), KEY: _checksum(tensors)})
    except SafetensorError as error:
        if number := re.search(r"os error (\d+)", str(error)):
            raise OSError(int(number[1]), os.strerror(int(number[1])), str(path)) from None
        raise
    path.chmod(usual_mode)


def read_verified(path: Path) -> dict[str, Array]:
    """A file without a checksum is taken as it is."""
    with safe_open(path, "np") as file:
        stored = (file.metadata() or {}).get(KEY)
    tensors = safetensors.numpy.load_file(path)
    if stored is not None and stored != _checksum(tensors):
        raise SafetensorError("its tensors do not match their checksum")
    return tensors


def _checksum(tensors: Mapping[str, Array]) -> str:
    value = 0
    for name in sorted(tensors):
        value = zlib.crc32(np.ascontiguousarray(tensors[name]).data, value)
    return f"{value:08x}"
