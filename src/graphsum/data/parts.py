"""The folders of shards that make one data set, and whether they belong together."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphsum.data.example import Example
from graphsum.data.manifest import Manifest, Part, damaged, first_difference
from graphsum.data.shards import LENGTHS_FILE, read_example, shard_name
from graphsum.runtime.errors import UserError
from graphsum.runtime.identity import identity
from graphsum.text.loading import stored_vocabulary


class ShardFolder:
    """One folder, checked against its manifest."""

    def __init__(self, folder: Path, origin: Path) -> None:
        self.path = origin  # as the user gave it; the release's files have their shards elsewhere
        self.folder = folder.absolute()
        self.manifest = manifest = Manifest.read(folder)
        self.vocab_path = stored_vocabulary(folder)
        for name in {LENGTHS_FILE, *manifest.files}:
            manifest.check(folder, name, content=name in (LENGTHS_FILE, self.vocab_path.name))
        self._checked_shards: set[int] = set()
        self.part = manifest.part or Part(number=1, count=1)
        digests = "".join(file.sha256 for file in manifest.files.values())
        self.fingerprint = hashlib.sha256(digests.encode()).hexdigest()

    def lengths(self) -> NDArray[np.int32]:
        return np.load(self.folder / LENGTHS_FILE)

    def read(self, index: int, graphs: dict[str, str]) -> Example:
        number, row = divmod(index, self.manifest.shard_size)
        shard = self.folder / shard_name(number)
        if number not in self._checked_shards:  # at first use, so that a large corpus opens at once
            self.manifest.check(self.folder, shard.name, content=True)
            self._checked_shards.add(number)
        try:
            return read_example(shard, row, graphs)
        except (OSError, ValueError, KeyError, IndexError):
            raise damaged(shard) from None

    def corpus_identity(self) -> str:
        """The manifest of the release's files has only their names."""
        return self.fingerprint if self.manifest.release_ids else identity(self.manifest.corpus())


def whole_corpora(folders: Sequence[ShardFolder]) -> list[ShardFolder]:
    """Each corpus's parts in their own order, since a shell puts part-10 before part-2."""
    corpora = defaultdict(list)
    for folder in folders:
        _check_alike(folder, folders[0])
        corpora[folder.corpus_identity()].append(folder)
    for parts in corpora.values():
        parts.sort(key=lambda folder: folder.part.number)
        _check_each_once(parts)
    return [folder for parts in corpora.values() for folder in parts]


def _check_alike(folder: ShardFolder, first: ShardFolder) -> None:
    if name := first_difference(folder.manifest.recipe(), first.manifest.recipe()):
        raise UserError(
            f"{folder.path} was made with another {name} than {first.path}; "
            "preprocess both in the same way"
        )


def _check_each_once(parts: Sequence[ShardFolder]) -> None:
    first, found = parts[0], dict[int, ShardFolder]()
    count = first.part.count
    for folder in parts:
        if folder.part.count != count:
            raise UserError(
                f"{first.path} is part {first.part} and {folder.path} is part {folder.part} of "
                "the same corpus; give the parts of only one division"
            )
        if twin := found.get(folder.part.number):
            held = "the same corpus" if count == 1 else f"part {folder.part} of the same corpus"
            raise UserError(f"{twin.path} and {folder.path} both hold {held}; leave one out")
        found[folder.part.number] = folder
    if missing := [f"{number}/{count}" for number in range(1, count + 1) if number not in found]:
        listed = ", ".join(missing[:5]) + (f" and {len(missing) - 5} more" if missing[5:] else "")
        raise UserError(
            f"{first.path} is part {first.part} of a corpus, and no folder holds its {listed}; "
            "make every part from the same files, and give them all"
        )
