"""The summaries of an unfinished decoding, so that it can go on where it stopped."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from graphsum.runtime.files import writing


class Decoded(NamedTuple):
    position: int  # in the test set
    ids: list[int]
    score: float
    hypotheses: Sequence[tuple[list[int], float]] | None = None  # the ids and score of each
    log_prob: float | None = None  # of a candidate
    tokens: int | None = None  # in that sum


class Journal:
    def __init__(self, folder: Path, identity: str) -> None:
        self._folder, self._prefix = folder, f".unfinished-{identity[:16]}"

    def read(self) -> dict[int, Decoded]:
        entries = []
        for path in self._files():
            for line in path.read_bytes().splitlines():
                with suppress(ValueError):  # a line that a kill cut short is decoded again
                    entries.append(Decoded(*json.loads(line)))
        return {entry.position: entry for entry in entries}

    def add(self, entries: Iterable[Decoded]) -> None:
        path = self._folder / f"{self._prefix}-{os.getpid()}.jsonl"
        with writing(self._folder), path.open("a") as file:
            file.write("".join("\n" + json.dumps(entry) for entry in entries))

    def remove(self) -> None:
        for path in self._files():
            path.unlink()

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob(f"{self._prefix}-*.jsonl"))
