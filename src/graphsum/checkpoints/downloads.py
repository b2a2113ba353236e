"""Fetching a file and unpacking an archive, so that each appears whole or not at all."""

import logging
import tarfile
import zlib
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath
from typing import Any

from rich.progress import Progress

from graphsum.display.console import log, progress_bar
from graphsum.errors import GraphSumError, UserError
from graphsum.files.atomic import atomic_folder

RETRIES = 3


class _Bar:
    """Our bar, in the form that pooch asks for."""

    total = 0

    def __init__(self, bar: Progress, name: str) -> None:
        self._bar, self._task = bar, bar.add_task(f"{name}, MB", total=None)

    def update(self, size: int) -> None:
        self._bar.update(self._task, total=self.total / 1e6 or None, advance=size / 1e6)

    def reset(self) -> None:
        self._bar.reset(self._task)

    def close(self) -> None:
        self._bar.stop_task(self._task)


def fetch(url: str, path: Path, sha256: str | None) -> None:
    """Download `url` to `path`, unless it is there already."""
    import pooch
    from requests import RequestException

    if path.exists():
        if sha256 and pooch.file_hash(str(path)) != sha256:
            raise UserError(f"{path} has the wrong checksum; remove it, and it is downloaded")
        return
    log.info(f"downloading {url}")
    pooch.get_logger().setLevel(logging.ERROR)
    store = pooch.Pooch(
        path.parent, "", {path.name: sha256}, {path.name: url}, retry_if_failed=RETRIES
    )
    try:
        with progress_bar() as bar:
            shown: Any = _Bar(bar, path.name)
            store.fetch(path.name, downloader=pooch.HTTPDownloader(shown, chunk_size=1 << 16))
    except (RequestException, ValueError) as error:
        raise GraphSumError(
            f"could not download {url}: {_reason(error)}. Try again, name a mirror with "
            f"--base_url, or save the file as {path}"
        ) from None


def unpack(archive: Path, folder: Path) -> None:
    """Only files and folders are taken, and only inside `folder`."""
    try:
        with atomic_folder(folder) as scratch, tarfile.open(archive) as content:
            for member in content:
                name = PurePosixPath(member.name)
                if (
                    name.is_absolute()
                    or ".." in name.parts
                    or not (member.isfile() or member.isdir())
                ):
                    raise UserError(
                        f"{archive} has a link, or a path outside its folder ({member.name!r}), "
                        "so nothing was unpacked; remove it, and get it from a source you trust"
                    )
                content.extract(member, scratch, filter="data")
            while content.fileobj.read(1 << 20):  # gzip's checksum comes last
                pass
    except (tarfile.TarError, EOFError, zlib.error, BadGzipFile):
        raise UserError(f"{archive} is cut or damaged; remove it, and it is downloaded") from None


def _reason(error: Exception) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, exceptions.ChunkedEncodingError):
        return "the download was cut short"
    if isinstance(error, exceptions.ConnectionError | exceptions.Timeout):
        return "the server cannot be reached"
    return str(error) if isinstance(error, exceptions.RequestException) else "its checksum is wrong"
