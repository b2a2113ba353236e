"""Rows over a limit. Each keeps its place as a cluster without text, so the others go on."""

from collections.abc import Iterable, Iterator

from graphsum.corpus.cluster import Cluster
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError

MAX_CHARACTERS = 20_000_000  # of text in one cluster
MAX_FILE_BYTES = 100_000_000  # of one file, unpacked


class OversizeError(UserError):
    def __init__(self, name: object, limit: str) -> None:
        super().__init__(f"{name} is {limit}")
        self.name, self.limit = name, limit

    def __reduce__(self) -> tuple[type, tuple[object, str]]:
        return type(self), (self.name, self.limit)


def too_large(name: object) -> OversizeError:
    return OversizeError(
        name,
        f"over the limit of {MAX_CHARACTERS:,} characters for one cluster, or "
        f"{MAX_FILE_BYTES:,} bytes for one file; summarize it in parts",
    )


def check_characters(count: float, name: object) -> None:
    if count > MAX_CHARACTERS:
        raise too_large(name)


def check_bytes(count: int, name: object) -> None:
    if count > MAX_FILE_BYTES:
        raise too_large(name)


def unless_all_oversize(clusters: Iterable[Cluster]) -> Iterator[Cluster]:
    """With no other row to work on, the first is refused before anything is written."""
    remaining, leading = iter(clusters), []
    for cluster in remaining:
        leading.append(cluster)
        if not cluster.oversize:
            break
    if leading and leading[-1].oversize:
        raise OversizeError(leading[0].place or "the input", leading[0].oversize)
    yield from leading
    yield from remaining


def noting_oversize(clusters: Iterable[Cluster]) -> Iterator[Cluster]:
    oversize = total = 0
    for cluster in unless_all_oversize(clusters):
        total += 1
        if cluster.oversize:
            oversize += 1
            log.warning(f"{cluster.place} is {cluster.oversize}. It is kept with no text.")
        yield cluster
    if oversize:
        log.warning(f"{oversize:,} of {total:,} rows are oversize, and are kept with no text")
