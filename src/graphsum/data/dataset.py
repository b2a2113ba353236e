"""Random access to examples on disk."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphsum.data.example import Example
from graphsum.data.manifest import MANIFEST_FILE, Manifest, damaged
from graphsum.data.release import converted
from graphsum.data.shards import LENGTHS_FILE, read_example, shard_name
from graphsum.display.console import log
from graphsum.errors import UserError
from graphsum.settings.data import InputSettings, ParagraphSettings
from graphsum.text import Tokenizer
from graphsum.text.loading import stored_vocabulary


class Dataset:
    """The examples in a folder of shards. Only their lengths are held in memory."""

    def __init__(self, folder: Path, graph_type: str, origin: Path) -> None:
        self.path = origin  # as the user gave it; the release's files have their shards elsewhere
        self._folder = folder.absolute()
        self._manifest = manifest = Manifest.read(folder)
        vocabulary = stored_vocabulary(folder)
        for name in {LENGTHS_FILE, *manifest.files}:
            manifest.check(folder / name, content=name in (LENGTHS_FILE, vocabulary.name))
        self._checked_shards: set[int] = set()

        lengths = np.load(folder / LENGTHS_FILE)
        self.target_lengths: NDArray[np.int32] = lengths[:, 0]
        self.paragraph_counts: NDArray[np.int32] = lengths[:, 1]
        self.from_release = manifest.release_ids is not None
        self.vocabulary = manifest.vocabulary  # its fingerprint
        self.vocab_path = None if self.from_release else vocabulary
        self.settings: dict[str, Any] = {
            name: value
            for name, value in manifest.settings.items()
            if name in ParagraphSettings.model_fields and name not in InputSettings.model_fields
        }
        digests = "".join(file.sha256 for file in manifest.files.values())
        self.fingerprint = hashlib.sha256(digests.encode()).hexdigest()
        self._graphs = {graph_type: self._stored_graph(graph_type)}

    def __len__(self) -> int:
        return len(self.target_lengths)

    def __getitem__(self, index: int) -> Example:
        number, row = divmod(range(len(self))[index], self._manifest.shard_size)
        shard = self._folder / shard_name(number)
        if number not in self._checked_shards:  # at first use, so that a large corpus opens at once
            self._manifest.check(shard, content=True)
            self._checked_shards.add(number)
        try:
            return read_example(shard, row, self._graphs)
        except (OSError, ValueError, KeyError, IndexError):
            raise damaged(shard) from None

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    def check_vocabulary(self, tokenizer: Tokenizer) -> None:
        """Raise a `UserError` unless these ids belong to `tokenizer`."""
        ids = self._manifest.release_ids
        if ids is None:
            if tokenizer.fingerprint != self.vocabulary:
                raise UserError(
                    f"{self.path} was made with another vocabulary; use {self.vocab_path}, "
                    "or preprocess again with this one"
                )
            return
        remedy = "give --vocab_path the one that the data was made with"
        if ids.largest >= tokenizer.size:
            raise UserError(
                f"{self.path} holds id {ids.largest}, but the vocabulary has only "
                f"{tokenizer.size} pieces; {remedy}"
            )
        if ids.starts - {tokenizer.start_id} or ids.ends - {tokenizer.end_id}:
            raise UserError(
                f"the targets in {self.path} do not run from the vocabulary's <S> "
                f"({tokenizer.start_id}) to its </S> ({tokenizer.end_id}); {remedy}"
            )

    def _stored_graph(self, graph_type: str) -> str:
        stored = self._manifest.graphs
        if graph_type in stored:
            return graph_type
        if self.from_release and "similarity" in stored:
            log.info(
                f"{self.path} has no {graph_type}_graph, so its sim_graph is read: "
                "the release stores every kind of graph under that key."
            )
            return "similarity"
        raise UserError(
            f"{self.path} has no {graph_type} graph, only {', '.join(stored)}; "
            f"change --graph_type, or preprocess again with --graphs {graph_type}"
        )


def open_dataset(path: Path, graph_type: str = "similarity") -> Dataset:
    """Open a folder of our shards, or the release's JSON files: one, or a folder of them."""
    path = Path(path)
    if not path.exists():
        raise UserError(f"{path} does not exist; give a folder that `graphsum preprocess` wrote")
    if (path / MANIFEST_FILE).is_file():
        return Dataset(path, graph_type, path)
    if (path / shard_name(0)).exists():
        raise damaged(path / MANIFEST_FILE)
    if files := _release_files(path):
        return Dataset(converted(files), graph_type, path)
    inner = sorted(path.iterdir()) if path.is_dir() else []
    if splits := [str(folder) for folder in inner if folder.is_dir() and _release_files(folder)]:
        raise UserError(f"{path} holds several sets of data; choose from {', '.join(splits)}")
    raise UserError(
        f"{path} is neither shards nor the release's JSON files; "
        "`graphsum preprocess` turns a corpus into shards"
    )


def stored_graph_type(path: Path) -> str | None:
    """A graph that `open_dataset(path)` has, or None if `path` is no data set but a corpus."""
    if (path / MANIFEST_FILE).is_file():
        graphs = Manifest.read(path).graphs
        return "similarity" if "similarity" in graphs else graphs[0]
    for file in _release_files(path)[:1]:
        with file.open("rb") as stream:
            if b'"sim_graph"' in stream.read(1 << 20):
                return "similarity"
    return None


def _release_files(path: Path) -> list[Path]:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [file for file in files if file.suffix.lower() == ".json" and file.name[0] != "."]
