"""Random access to examples on disk."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphsum.corpus.files import Paths, as_paths
from graphsum.data.attachments import located
from graphsum.data.example import Example
from graphsum.data.manifest import MANIFEST_FILE, Manifest, damaged
from graphsum.data.parts import ShardFolder, whole_corpora
from graphsum.data.release import converted
from graphsum.data.shards import shard_name
from graphsum.graphs import build_graph
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.identity import identity
from graphsum.settings.data import FIXED_IN_SHARDS
from graphsum.text import Tokenizer

SAMPLE = 20  # examples whose graphs show of what kind they are
LIKE_TF_IDF = 0.8  # correlation of the edges


class Dataset:
    """The examples in folders of shards that were made alike. Only lengths are held in memory."""

    def __init__(self, folders: Sequence[ShardFolder], graph_type: str | None) -> None:
        self._folders, first = folders, folders[0]
        self._manifest = manifest = first.manifest
        self.path = first.path  # it stands for all in messages

        of_each = [folder.lengths() for folder in folders]
        self._starts = list(accumulate(map(len, of_each), initial=0))
        lengths = np.concatenate(of_each)
        self.target_lengths: NDArray[np.int32] = lengths[:, 0]
        self.paragraph_counts: NDArray[np.int32] = lengths[:, 1]
        self.from_release = manifest.release_ids is not None
        self.vocabulary = manifest.vocabulary  # its fingerprint
        self.vocab_path = None if self.from_release else first.vocab_path
        self.settings = _made_with(first.folder, manifest)
        self.limits = self._limits()
        fingerprints = [folder.fingerprint for folder in folders]
        self.fingerprint = identity(*fingerprints) if folders[1:] else first.fingerprint
        kinds = graph_type.split(",") if graph_type else []
        self.custom_graph = manifest.tools.get("graph_function") if "custom" in kinds else None
        self._graphs = [{kind: _stored_graph(folder, kind) for kind in kinds} for folder in folders]

    def __len__(self) -> int:
        return len(self.target_lengths)

    def __getitem__(self, index: int) -> Example:
        index = range(len(self))[index]
        number = bisect_right(self._starts, index) - 1
        return self._folders[number].read(index - self._starts[number], self._graphs[number])

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    def reference_lengths(self) -> NDArray[np.int32]:
        """In ids. Empty for sentence pairs of version 1, which did not record them."""
        if self.settings["sentence_pairs"]:
            percentiles = [folder.manifest.reference_lengths for folder in self._folders]
            return np.concatenate(percentiles).astype(np.int32)
        return self.target_lengths[self.target_lengths > 2]

    def check_vocabulary(self, tokenizer: Tokenizer) -> None:
        """Raise a `UserError` unless these ids belong to `tokenizer`."""
        if self.from_release:
            for folder in self._folders:
                _check_release_ids(folder, tokenizer)
        elif tokenizer.fingerprint != self.vocabulary:
            raise UserError(
                f"{self.path} was made with another vocabulary; use {self.vocab_path}, "
                "or preprocess again with this one"
            )

    def _limits(self) -> dict[str, int]:
        """The values above which these settings would read no more than they do."""
        if self.from_release:  # its files do not say where they were cut
            most = int(self.paragraph_counts.max())
            is_cut = np.bincount(self.paragraph_counts).argmax() == most
            return {"max_para_num": most} if is_cut else {}
        made_with = self._manifest.settings
        limits = {"max_para_num": made_with["max_nsents"] or made_with["max_para_num"]}
        if made_with["paragraph_rule"] != "release":  # that rule cuts when the shards are read
            limits["max_para_len"] = made_with["max_para_len"]
        return limits


def _check_release_ids(folder: ShardFolder, tokenizer: Tokenizer) -> None:
    ids = folder.manifest.release_ids
    assert ids
    remedy = "give --vocab_path the one that the data was made with"
    if ids.largest >= tokenizer.size:
        raise UserError(
            f"{folder.path} holds id {ids.largest}, but the vocabulary has only "
            f"{tokenizer.size} pieces; {remedy}"
        )
    if ids.starts - {tokenizer.start_id} or ids.ends - {tokenizer.end_id}:
        raise UserError(
            f"the targets in {folder.path} do not run from the vocabulary's <S> "
            f"({tokenizer.start_id}) to its </S> ({tokenizer.end_id}); {remedy}"
        )


def _stored_graph(folder: ShardFolder, graph_type: str) -> str:
    stored = folder.manifest.graphs
    if graph_type in stored:
        return graph_type
    if folder.manifest.release_ids and "similarity" in stored:
        # The release stores every kind of graph under sim_graph.
        if graph_type == "custom" or _holds_tf_idf(folder):
            raise UserError(
                f"{folder.path} has no {graph_type} graph; preprocess its corpus with --graphs "
                f"{graph_type}, or read its sim_graph with --graph_type similarity"
            )
        log.info(f"the sim_graph of {folder.path} serves as its {graph_type} graph")
        return "similarity"
    raise UserError(
        f"{folder.path} has no {graph_type} graph, only {', '.join(stored)}; "
        f"change --graph_type, or preprocess again with --graphs {graph_type}"
    )


def _holds_tf_idf(folder: ShardFolder) -> bool:
    """Whether the first examples' texts show that. Without texts, nothing does."""
    stored, built = [], []
    for row in range(min(len(folder.lengths()), SAMPLE)):
        example = folder.read(row, {"": "similarity"})
        if example.texts:
            pairs = np.triu_indices(len(example.texts), 1)
            stored += example.graphs[""][pairs].tolist()
            built += build_graph(example.texts)[pairs].tolist()
    with np.errstate(all="ignore"):
        return len(stored) > 1 and bool(np.corrcoef(stored, built)[0, 1] >= LIKE_TF_IDF)


def _made_with(folder: Path, manifest: Manifest) -> dict[str, Any]:
    off = dict.fromkeys(["entity_markers", "ground_references", "sentence_pairs"], False)
    recorded = {name: value for name, value in manifest.settings.items() if name in FIXED_IN_SHARDS}
    return off | located(folder, recorded)


def open_dataset(path: Path, graph_type: str | None = "similarity") -> Dataset:
    """Open a folder of our shards, or the release's JSON files: one, or a folder of them."""
    return Dataset([_open_folder(Path(path))], graph_type)


def open_training_set(paths: Paths, graph_type: str | None = "similarity") -> Dataset:
    """Open several as one. Together they must hold each of their corpora once, and whole."""
    return Dataset(whole_corpora(list(map(_open_folder, as_paths(paths)))), graph_type)


def _open_folder(path: Path) -> ShardFolder:
    if not path.exists():
        raise UserError(f"{path} does not exist; give a folder that `graphsum preprocess` wrote")
    if (path / MANIFEST_FILE).is_file():
        return ShardFolder(path, path)
    if (path / shard_name(0)).exists():
        raise damaged(path / MANIFEST_FILE)
    if files := _release_files(path):
        return ShardFolder(converted(files), path)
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
