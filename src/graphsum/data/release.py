"""The release's JSON data files, converted once to shards in the user's cache."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from graphsum.corpus.cells import encodable
from graphsum.corpus.files import as_text, open_bytes
from graphsum.data.example import Example, Ids
from graphsum.data.manifest import MANIFEST_FILE, VERSION, Manifest, ReleaseIds, StoredFile
from graphsum.data.outcomes import OutcomeLog
from graphsum.data.shards import write_shards
from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_folder
from graphsum.runtime.folders import cache_folder
from graphsum.runtime.identity import identity, stamp

_GRAPH_KEYS = {"similarity": "sim_graph", "topic": "topic_graph", "discourse": "discourse_graph"}
_SHARD_SIZE = 10_000
_NAMED = 10  # odd rows that get a note each; the manifest lists them all
_ODD = {
    "malformed": "malformed examples, kept as clusters with no text",
    "odd_target": "targets that start or end with another id than most, kept as they are",
}
_REMEDY = "copy the release's file again, or run `graphsum preprocess` if this is a corpus of text"


def converted(files: Sequence[Path]) -> Path:
    """The folder of shards that holds the examples of `files`."""
    key = identity(VERSION, list(map(stamp, files)))[:24]
    folder = cache_folder() / "shards" / key
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):  # one worker converts while the others wait
            if not folder.exists():
                _convert(files, folder)
    for name, rows in Manifest.read(folder).outcomes.items():
        log.info(
            f"{files[0].parent} has {_ODD[name]}: {rows.count:,}; see {folder / MANIFEST_FILE}"
        )
    return folder


class _Reader:
    """Streams the examples, a file at a time. An odd row keeps its place, and is counted."""

    def __init__(self, files: Sequence[Path]) -> None:
        self.files = files
        self.kinds: list[str] = []  # the graphs of the first sound example
        self.faults: dict[int, str] = {}  # by position
        self.marks: dict[int, tuple[int, int]] = {}  # each target's first and last id
        self.largest = 0

    def examples(self) -> Iterator[Example]:
        for position, (place, row) in enumerate(_placed_rows(self.files)):
            try:
                example = _example(row, str(position), self.kinds)
            except (KeyError, ValueError, TypeError, OverflowError) as error:
                problem = f"it has no {error}" if isinstance(error, KeyError) else error
                self.faults[position] = f"{place}: {problem}"
                example = _without_source(row, str(position))
            else:
                self.kinds = list(example.graphs)
            every_id = np.concatenate([example.target, *example.paragraphs])
            self.largest = int(every_id.max(initial=self.largest))
            if len(example.target):
                self.marks[position] = int(example.target[0]), int(example.target[-1])
            yield example

    def manifest(self, stored: dict[str, StoredFile]) -> Manifest:
        usual = [marks for marks, _ in Counter(self.marks.values()).most_common(1)]
        outcome_log = OutcomeLog()
        for position in self.faults:
            outcome_log.add(position, ["malformed"])
        for position, marks in self.marks.items():
            outcome_log.add(position, [] if marks in usual else ["odd_target"])
        starts, ends = {start for start, _ in usual}, {end for _, end in usual}
        return Manifest(
            inputs=[{"name": str(file)} for file in self.files],
            release_ids=ReleaseIds(largest=self.largest, starts=starts, ends=ends),
            graphs=self.kinds,
            shard_size=_SHARD_SIZE,
            files=stored,
            outcomes=outcome_log.outcomes(),
        )


def _convert(files: Sequence[Path], folder: Path) -> None:
    reader = _Reader(files)
    examples, opening = reader.examples(), []
    for example in examples:  # up to the first sound one, which tells the kinds of graph
        opening.append(example)
        if reader.kinds:
            break
    else:
        raise UserError(f"{reader.faults.get(0, f'{files[0]} holds no examples')}; {_REMEDY}")
    log.info(f"Converting the release's files in {files[0].parent} to shards, once: {folder}")
    with atomic_folder(folder) as scratch:
        stored = write_shards(chain(opening, examples), scratch, reader.kinds, _SHARD_SIZE)
        reader.manifest(stored).write(scratch)
    for fault in list(reader.faults.values())[:_NAMED]:
        log.info(fault)


def _placed_rows(files: Sequence[Path]) -> Iterator[tuple[str, Any]]:
    with progress_bar() as bar:
        for file in bar.track(files, description="Converting"):
            for number, row in enumerate(_rows(file), 1):
                yield f"{file}, example {number}", row


def _rows(file: Path) -> list[Any]:
    with open_bytes(file) as stream, as_text(stream, file, None) as text:
        content = text.read()  # one line, far longer than a corpus's may be
    try:
        rows = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file} is not valid JSON ({error}); {_REMEDY}") from None
    if not isinstance(rows, list):
        raise UserError(f"{file} is not a JSON list of examples; {_REMEDY}")
    return rows


def _without_source(row: Any, id_: str) -> Example:
    """With what can be read of its reference, so that it still counts in a score."""
    example = Example(id_, [], dict.fromkeys(_GRAPH_KEYS, np.zeros((0, 0), np.float32)))
    if isinstance(row, dict):
        with suppress(ValueError):
            example = replace(example, target=_target(row))
        with suppress(TypeError):
            example = replace(example, references=_references(row))
    return example


def _example(row: Any, id_: str, kinds: Sequence[str]) -> Example:
    """Without `kinds`, it has the graphs that the row has."""
    if not isinstance(row, dict):
        raise TypeError("it must be a JSON object")
    kinds = kinds or [kind for kind, key in _GRAPH_KEYS.items() if key in row] or ["similarity"]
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
    texts = row["src_str"] if _is_list(row.get("src_str"), str, count) else None
    return Example(
        id=id_,
        paragraphs=[paragraphs[index] for index in kept],
        graphs=graphs,
        target=_target(row),
        texts=[encodable(texts[index]) for index in kept] if texts else (),
        references=_references(row),
    )


def _target(row: dict[str, Any]) -> Ids:
    return _ids(row.get("tgt") or [], "tgt")


def _references(row: dict[str, Any]) -> list[str]:
    reference = row.get("tgt_str") or ""
    if not isinstance(reference, str):
        raise TypeError("tgt_str must be a string")
    return [encodable(reference)] if reference else []


def _is_list(value: Any, of: type, length: int) -> bool:
    return isinstance(value, list) and len(value) == length and all(type(v) is of for v in value)


def _ids(values: Any, name: str) -> Ids:
    whole_numbers = isinstance(values, list) and set(map(type, values)) <= {int}
    if not whole_numbers or min(values, default=0) < 0 or max(values, default=0) >= 2**31:
        raise ValueError(f"{name} must be a list of ids")
    return np.array(values, np.int32)
