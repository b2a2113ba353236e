"""Refusing, before any work, an output that would replace an input."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import require_writable
from graphsum.runtime.ownership import INFER_OUTPUT, PAGE_ENDINGS, PREDICTIONS, is_own_page

_SUMMARIES = ("systems", "candidates", "references")
_READ = (
    *("inputs", "sources", "train", "dev", "test", "train_set", "dev_set", "test_set"),
    *("model", "encoder", "checkpoints", "init_checkpoint", "init_pretraining_params"),
    *("config_path", "vocab_path", "ranker"),
)
_STORED_ENDINGS = (".json", ".jsonl", ".arrow", ".npy", ".safetensors", ".model")


def inputs_of(settings: Mapping[str, Any]) -> list[Path]:
    """The files and folders that a command with these settings reads."""
    found = list(_existing(settings, _READ))
    for path in _existing(settings, _SUMMARIES):  # of infer's folder, only its own files count
        inferred = (path / INFER_OUTPUT).is_file()
        found += path.glob(f"{PREDICTIONS}.*") if inferred else [path]
    module = str(settings.get("graph_function") or "").rpartition(":")[0]
    names = Path(module), Path(str(settings.get("config") or ""))  # or of a module, or a preset
    return found + [path for path in names if path.is_file()]


def check_file(path: Path | None, inputs: Iterable[Path]) -> None:
    if path is None:
        return
    _require_plain_file(path)
    require_writable(path)
    for source in _as_read(inputs):
        _refuse_input(path, source)
        _warn_if_inside(path, source)


def check_folder(path: Path, inputs: Iterable[Path]) -> None:
    """Whoever writes the folder checks what it already holds."""
    require_writable(path)
    for source in inputs:
        _warn_if_inside(path, source)


def check_page(path: Path | None, inputs: Iterable[Path]) -> None:
    """A page may lie among the inputs, since their readers pass over it."""
    if path is None:
        return
    is_new_page = path.suffix.lower() in PAGE_ENDINGS and not path.exists()
    check_file(path, [] if is_new_page or is_own_page(path) else inputs)


def check_log(path: Path | None, inputs: Iterable[Path]) -> None:
    """A log may lie in the folder of a run or of data, but is not appended to what they store."""
    if path is None:
        return
    stored = path.suffix in _STORED_ENDINGS or _is_binary(path)
    for source in inputs:
        if stored or not source.is_dir():
            _refuse_input(path, source)


def _existing(settings: Mapping[str, Any], names: Iterable[str]) -> Iterator[Path]:
    for value in map(settings.get, names):
        for item in value if isinstance(value, list) else [value]:
            if item and isinstance(item, str | Path) and Path(item).exists():
                yield Path(item)


def _as_read(inputs: Iterable[Path]) -> Iterator[Path]:
    """A .src file brings its .tgt."""
    from graphsum.corpus import corpus_files, is_corpus

    for path in inputs:
        yield from corpus_files([path]) if path.is_file() and is_corpus(path) else [path]


def _require_plain_file(path: Path) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder; name a file to write")
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is a pipe or a device; name a file to write")


def _refuse_input(path: Path, source: Path) -> None:
    """By identity, since links and letter case give one file many names."""
    if path.is_file() and any(file.exists() and path.samefile(file) for file in _files(source)):
        raise UserError(f"{path} is also an input; name another file to write")


def _warn_if_inside(path: Path, source: Path) -> None:
    if source.is_dir() and source.resolve() in path.resolve().parents:
        log.warning(f"{path} is inside the input {source}, and may be read with it next time")


def _files(source: Path) -> Iterator[Path]:
    yield source
    if source.is_dir():
        for entry in source.iterdir():  # a cluster's folder may be a link
            yield from entry.rglob("*") if entry.is_dir() else [entry]


def _is_binary(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b"\0" in file.read(64)
