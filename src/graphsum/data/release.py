"""The release's JSON data files, converted once to shards in the user's cache."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from graphsum.data.example import Example, Ids
from graphsum.data.manifest import VERSION, Manifest, ReleaseIds
from graphsum.data.shards import write_shards
from graphsum.display.console import log, progress_bar
from graphsum.errors import UserError
from graphsum.files.atomic import atomic_folder
from graphsum.files.cache import cache_folder

_GRAPH_KEYS = {"similarity": "sim_graph", "topic": "topic_graph", "discourse": "discourse_graph"}
_SHARD_SIZE = 10_000
_REMEDY = "copy the release's file again, or run `graphsum preprocess` if this is a corpus of text"


def converted(files: Sequence[Path]) -> Path:
    """The folder of shards that holds the examples of `files`."""
    stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
    key = hashlib.sha256(json.dumps([VERSION, stamps]).encode()).hexdigest()[:24]
    folder = cache_folder() / "shards" / key
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):  # one worker converts while the others wait
            if not folder.exists():
                _convert(files, folder)
    return folder


def _convert(files: Sequence[Path], folder: Path) -> None:
    ids = ReleaseIds()
    examples = _examples(files, ids)
    first = next(examples, None)
    if first is None:
        raise UserError(f"{files[0]} holds no examples; {_REMEDY}")
    log.info(f"Converting the release's files in {files[0].parent} to shards, once: {folder}")
    graphs = list(first.graphs)
    with atomic_folder(folder) as scratch:
        stored = write_shards(chain([first], examples), scratch, graphs, _SHARD_SIZE)
        Manifest(
            inputs=[{"name": str(file)} for file in files],
            release_ids=ids,
            graphs=graphs,
            shard_size=_SHARD_SIZE,
            files=stored,
        ).write(scratch)


def _examples(files: Sequence[Path], seen: ReleaseIds) -> Iterator[Example]:
    """Stream the examples, a file at a time, noting their ids in `seen`."""
    position = 0
    kinds: list[str] = []  # those of the first example
    with progress_bar() as bar:
        for file in bar.track(files, description="Converting"):
            for number, row in enumerate(_rows(file), 1):
                try:
                    kinds = kinds or [kind for kind, key in _GRAPH_KEYS.items() if key in row]
                    example = _example(row, str(position), kinds or ["similarity"])
                except (KeyError, ValueError, TypeError) as error:
                    problem = f"it has no {error}" if isinstance(error, KeyError) else error
                    raise UserError(f"{file}, example {number}: {problem}; {_REMEDY}") from None
                every_id = np.concatenate([example.target, *example.paragraphs])
                seen.largest = int(every_id.max(initial=seen.largest))
                seen.starts.update(example.target[:1].tolist())
                seen.ends.update(example.target[-1:].tolist())
                position += 1
                yield example


def _rows(file: Path) -> list[dict[str, Any]]:
    try:
        rows = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file} is not valid JSON ({error}); {_REMEDY}") from None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise UserError(f"{file} is not a JSON list of examples; {_REMEDY}")
    return rows


def _example(row: dict[str, Any], id_: str, kinds: Sequence[str]) -> Example:
    if not isinstance(row["src"], list):
        raise TypeError("src must be a list of paragraphs")
    paragraphs = [_ids(paragraph, "each paragraph of src") for paragraph in row["src"]]
    count = len(paragraphs)
    kept = [index for index in range(count) if len(paragraphs[index])]
    graphs = {}
    for kind in kinds:
        key = _GRAPH_KEYS[kind]
        if not _is_list(row[key], list, count) or any(len(line) != count for line in row[key]):
            raise ValueError(f"{key} must be {count} × {count}, like src")
        graph = np.array(row[key], np.float32).reshape(count, count)
        if not np.isfinite(graph).all():
            raise ValueError(f"{key} must hold finite numbers")
        graphs[kind] = graph[np.ix_(kept, kept)]
    texts, reference = row.get("src_str"), row.get("tgt_str") or ""
    if not isinstance(reference, str):
        raise TypeError("tgt_str must be a string")
    return Example(
        id=id_,
        paragraphs=[paragraphs[index] for index in kept],
        graphs=graphs,
        target=_ids(row.get("tgt") or [], "tgt"),
        texts=[row["src_str"][index] for index in kept] if _is_list(texts, str, count) else (),
        references=[reference] if reference else (),
    )


def _is_list(value: Any, of: type, length: int) -> bool:
    return isinstance(value, list) and len(value) == length and all(type(v) is of for v in value)


def _ids(values: Any, name: str) -> Ids:
    whole_numbers = isinstance(values, list) and set(map(type, values)) <= {int}
    if not whole_numbers or min(values, default=0) < 0 or max(values, default=0) >= 2**31:
        raise ValueError(f"{name} must be a list of ids")
    return np.array(values, np.int32)
