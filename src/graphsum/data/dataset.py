"""Random access to examples on disk."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphsum.data.attachments import located
from graphsum.data.example import Example
from graphsum.data.manifest import MANIFEST_FILE, Manifest, damaged
from graphsum.data.release import converted
from graphsum.data.shards import LENGTHS_FILE, read_example, shard_name
from graphsum.graphs import build_graph
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.settings.data import InputSettings, ParagraphSettings
from graphsum.text import Tokenizer
from graphsum.text.loading import stored_vocabulary

SAMPLE = 20  # examples whose graphs show of what kind they are
LIKE_TF_IDF = 0.8  # correlation of the edges


class Dataset:
    """The examples in a folder of shards. Only their lengths are held in memory."""

    def __init__(self, folder: Path, graph_type: str | None, origin: Path) -> None:
        self.path = origin  # as the user gave it; the release's files have their shards elsewhere
        self._folder = folder.absolute()
        self._manifest = manifest = Manifest.read(folder)
        vocabulary = stored_vocabulary(folder)
        for name in {LENGTHS_FILE, *manifest.files}:
            manifest.check(folder, name, content=name in (LENGTHS_FILE, vocabulary.name))
        self._checked_shards: set[int] = set()

        lengths = np.load(folder / LENGTHS_FILE)
        self.target_lengths: NDArray[np.int32] = lengths[:, 0]
        self.paragraph_counts: NDArray[np.int32] = lengths[:, 1]
        self.from_release = manifest.release_ids is not None
        self.vocabulary = manifest.vocabulary  # its fingerprint
        self.vocab_path = None if self.from_release else vocabulary
        self.settings = _made_with(folder, manifest)
        self.limits = self._limits()
        digests = "".join(file.sha256 for file in manifest.files.values())
        self.fingerprint = hashlib.sha256(digests.encode()).hexdigest()
        self.custom_graph = manifest.tools.get("graph_function") if graph_type == "custom" else None
        self._graphs: dict[str, str] = {}
        if graph_type:
            self._graphs = {graph_type: self._stored_graph(graph_type)}

    def __len__(self) -> int:
        return len(self.target_lengths)

    def __getitem__(self, index: int) -> Example:
        number, row = divmod(range(len(self))[index], self._manifest.shard_size)
        shard = self._folder / shard_name(number)
        if number not in self._checked_shards:  # at first use, so that a large corpus opens at once
            self._manifest.check(self._folder, shard.name, content=True)
            self._checked_shards.add(number)
        try:
            return read_example(shard, row, self._graphs)
        except (OSError, ValueError, KeyError, IndexError):
            raise damaged(shard) from None

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    def reference_lengths(self) -> NDArray[np.int32]:
        """In ids. Empty for sentence pairs of version 1, which did not record them."""
        if self.settings["sentence_pairs"]:
            return np.array(self._manifest.reference_lengths, np.int32)
        return self.target_lengths[self.target_lengths > 2]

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

    def _stored_graph(self, graph_type: str) -> str:
        stored = self._manifest.graphs
        if graph_type in stored:
            return graph_type
        if self.from_release and "similarity" in stored:
            # The release stores every kind of graph under sim_graph.
            if graph_type == "custom" or self._holds_tf_idf():
                raise UserError(
                    f"{self.path} has no {graph_type} graph; preprocess its corpus with --graphs "
                    f"{graph_type}, or read its sim_graph with --graph_type similarity"
                )
            log.info(f"the sim_graph of {self.path} serves as its {graph_type} graph")
            return "similarity"
        raise UserError(
            f"{self.path} has no {graph_type} graph, only {', '.join(stored)}; "
            f"change --graph_type, or preprocess again with --graphs {graph_type}"
        )

    def _holds_tf_idf(self) -> bool:
        """Whether the first examples' texts show that. Without texts, nothing does."""
        stored, built = [], []
        for row in range(min(len(self), SAMPLE)):
            example = read_example(self._folder / shard_name(0), row, {"": "similarity"})
            if example.texts:
                pairs = np.triu_indices(len(example.texts), 1)
                stored += example.graphs[""][pairs].tolist()
                built += build_graph(example.texts)[pairs].tolist()
        with np.errstate(all="ignore"):
            return len(stored) > 1 and bool(np.corrcoef(stored, built)[0, 1] >= LIKE_TF_IDF)


def _made_with(folder: Path, manifest: Manifest) -> dict[str, Any]:
    """The settings that acted in preprocessing, and that no reader can change."""
    names = ParagraphSettings.model_fields.keys() - InputSettings.model_fields.keys()
    off = dict.fromkeys(["entity_markers", "ground_references", "sentence_pairs"], False)
    recorded = {name: value for name, value in manifest.settings.items() if name in names}
    return off | located(folder, recorded)


def open_dataset(path: Path, graph_type: str | None = "similarity") -> Dataset:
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
