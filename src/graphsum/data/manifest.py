"""manifest.json: what a folder of shards holds, and how it was made."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PositiveInt

from graphsum.data.attachments import with_absolute_paths
from graphsum.runtime.errors import UserError
from graphsum.runtime.failed_downloads import refuse_failed_download
from graphsum.runtime.identity import file_sha256
from graphsum.settings.data import ParagraphSettings

MANIFEST_FILE = "manifest.json"
VERSION = 2
MAIN_OUTCOMES = ("whole", "shortened", "empty")  # every row has exactly one; others are remarks


class StoredFile(BaseModel):
    size: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "StoredFile":
        return cls(size=path.stat().st_size, sha256=file_sha256(path))


class OutcomeRows(BaseModel):
    """The rows with one outcome."""

    count: int
    rows: str  # positions from 0, such as "0-41,43"

    def positions(self) -> Iterator[int]:
        for first, _, last in (run.partition("-") for run in self.rows.split(",")):
            yield from range(int(first), int(last or first) + 1)


class ReleaseIds(BaseModel):
    """All that the release's files tell of their vocabulary."""

    largest: int = 0
    starts: set[int] = set()
    ends: set[int] = set()


class Part(BaseModel):
    """One of `count` runs of consecutive clusters, whose sizes differ by at most one."""

    number: PositiveInt  # from 1
    count: PositiveInt

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"

    @classmethod
    def parse(cls, text: str) -> "Part":
        number, _, count = text.partition("/")
        if not (number.isdecimal() and count.isdecimal() and 1 <= int(number) <= int(count)):
            raise UserError(f"part cannot be {text!r}: give K/N with K from 1 to N, such as 3/16")
        return cls(number=int(number), count=int(count))

    def bounds(self, clusters: int) -> tuple[int, int]:
        """Its first position in a corpus of so many clusters, and that of the next part."""
        if clusters < self.count:
            raise UserError(
                f"part {self} needs at least {self.count} clusters, and the corpus has "
                f"{clusters}; make fewer parts"
            )
        return (self.number - 1) * clusters // self.count, self.number * clusters // self.count


class Manifest(BaseModel):
    version: int = VERSION
    inputs: list[dict[str, Any]] = []
    part: Part | None = None  # of the inputs; `outcomes` count from its first row
    settings: dict[str, Any] = {}
    vocabulary: str | None = None  # its fingerprint
    tools: dict[str, str] = {}  # the identities of graph_function, salience and ranker
    reference_lengths: list[int] = []  # percentiles, in ids, where the targets are sentences
    release_ids: ReleaseIds | None = None  # only in shards made from the release's files
    graphs: list[str]
    shard_size: PositiveInt
    files: dict[str, StoredFile] = {}
    outcomes: dict[str, OutcomeRows] = {}

    @property
    def clusters(self) -> int:
        return sum(rows.count for name, rows in self.outcomes.items() if name in MAIN_OUTCOMES)

    def corpus(self) -> list[dict[str, Any]]:
        """Its content, and how it was read. It may have been renamed."""
        return [{key: file[key] for key in file if key != "name"} for file in self.inputs]

    def recipe(self) -> dict[str, Any]:
        """What turned a cluster into an example. A tool counts by content, wherever it lay."""
        settings = ParagraphSettings().model_dump() | self.settings
        return {"vocabulary": self.vocabulary, **settings, **self.tools}

    def write(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST_FILE
        try:
            values = json.loads(path.read_bytes())
            if values["version"] <= VERSION:
                return _migrated(cls.model_validate(values))
        except (ValueError, TypeError, KeyError):
            raise damaged(path) from None
        raise UserError(
            f"{path} has format version {values['version']}, and this GraphSum reads up to "
            f"{VERSION}; upgrade it, or preprocess again"
        )

    def check(self, folder: Path, name: str, *, content: bool) -> None:
        """Compare one of the folder's files with its recorded size, and also its `content`."""
        path, recorded = folder / name, self.files.get(name)
        if not recorded or not path.is_file() or path.stat().st_size != recorded.size:
            raise damaged(path)
        if content and StoredFile.of(path) != recorded:
            raise damaged(path)


def _migrated(manifest: Manifest) -> Manifest:
    """Version 1 lacks `tools` and `reference_lengths`, and holds no copies of its attachments.

    This is here, and not with the other migrations, because checkpoints import shards.
    """
    if manifest.version == 1:
        manifest.settings = with_absolute_paths(manifest.settings)
    return manifest


def first_difference(one: Mapping[str, Any], other: Mapping[str, Any]) -> str | None:
    return next((name for name in {**one, **other} if one.get(name) != other.get(name)), None)


def damaged(path: Path) -> UserError:
    refuse_failed_download(path)
    return UserError(f"{path} is missing, cut or damaged; remove its folder and make it again")
