"""The salience model and the ranker, of which shards and checkpoints hold their own copies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from graphsum.extractive.salience import FILE as SALIENCE_FILE

# By the setting that names each: its value inside the folder that holds it.
_PLACES = {"salience": "salience", "ranker": "ranker.safetensors"}

Attachments = Mapping[str, bytes]


def attached_files(settings: Mapping[str, Any]) -> dict[str, Path]:
    """The files that these settings name, by setting."""
    return {name: _file(name, Path(settings[name])) for name in _PLACES if settings.get(name)}


def read_attachments(settings: Mapping[str, Any]) -> Attachments:
    """Shards of version 1 only name theirs, which may be gone."""
    files = attached_files(settings).items()
    return {name: path.read_bytes() for name, path in files if path.is_file()}


def write_attachments(folder: Path, attachments: Attachments) -> dict[str, str]:
    """Returns the settings that name the copies, relative to `folder`."""
    for name, content in attachments.items():
        path = _file(name, folder / _PLACES[name])
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    return {name: _PLACES[name] for name in attachments}


def located(folder: Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that `folder` stores, with the whole paths of its copies."""
    held = [name for name in _PLACES if settings.get(name) == _PLACES[name]]
    return {**settings, **{name: str(folder.resolve() / settings[name]) for name in held}}


def with_absolute_paths(settings: Mapping[str, Any]) -> dict[str, Any]:
    """For settings that name the originals, which `located` must not take for copies."""
    named = [name for name in _PLACES if settings.get(name)]
    return {**settings, **{name: str(Path(settings[name]).absolute()) for name in named}}


def _file(name: str, path: Path) -> Path:
    return path / SALIENCE_FILE if name == "salience" else path
