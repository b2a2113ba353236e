"""manifest.json: what a folder of shards holds, and how it was made."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PositiveInt

from graphsum.data.attachments import with_absolute_paths
from graphsum.runtime.errors import UserError
from graphsum.runtime.failed_downloads import refuse_failed_download
from graphsum.runtime.identity import file_sha256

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


class Manifest(BaseModel):
    version: int = VERSION
    inputs: list[dict[str, Any]] = []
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


def damaged(path: Path) -> UserError:
    refuse_failed_download(path)
    return UserError(f"{path} is missing, cut or damaged; remove its folder and make it again")
