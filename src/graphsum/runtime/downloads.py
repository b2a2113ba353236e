"""Fetching a file, which gets its name only when it is whole. A broken download goes on."""

import os
import re
from http import HTTPStatus
from pathlib import Path
from time import sleep

import requests

from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.errors import GraphSumError, UserError
from graphsum.runtime.files import PARTIAL_SUFFIX, require_space, writing
from graphsum.runtime.identity import file_sha256

RETRIES = 3  # in a row that get no further
TIMEOUT = 60  # seconds of silence
_BUSY = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class _Partial:
    """The bytes so far, and the version of the server's file that they are from."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.content = path.with_name(f".{path.name}{PARTIAL_SUFFIX}")
        self.version = path.with_name(f".{path.name}.version")

    @property
    def size(self) -> int:
        return self.content.stat().st_size if self.content.exists() else 0

    def continues_with(self, response: requests.Response, start: int) -> bool:
        return (
            response.headers.get("Content-Range", "").startswith(f"bytes {start}-")
            and not _is_compressed(response)  # its range would count other bytes than ours
            and self.version.exists()
            and self.version.read_text(encoding="utf-8") == _version(response)
        )

    def discard(self) -> None:
        self.content.unlink(missing_ok=True)
        self.version.unlink(missing_ok=True)


def fetch(url: str, path: Path, sha256: str | None = None, *, copies: int = 1) -> None:
    """Download `url` to `path`, unless it is there. The disk must hold `copies` times its size.

    The caller keeps other processes out.
    """
    if path.exists():
        if sha256 and file_sha256(path) != sha256:
            raise UserError(f"{path} has the wrong checksum; remove it, and it is downloaded")
        return
    partial = _Partial(path)
    log.info(f"downloading {url}" + (f", after {partial.size:,} bytes" if partial.size else ""))
    reason = _receive_with_retries(url, partial, copies)
    if not reason and sha256 and file_sha256(partial.content) != sha256:
        partial.discard()
        reason = "its checksum is wrong"
    if reason:
        again = f"Try again to go on after {partial.size:,} bytes" if partial.size else "Try again"
        raise GraphSumError(
            f"could not download {url}: {reason}. {again}, name a mirror with --base_url, "
            f"or save the file as {path}"
        )
    partial.content.replace(path)
    partial.discard()


def _receive_with_retries(url: str, partial: _Partial, copies: int) -> str | None:
    """Why it failed, if it did."""
    furthest, failures = partial.size, 0
    while True:
        try:
            _receive(url, partial, copies)
        except requests.RequestException as error:  # noqa: PERF203
            failures = 0 if partial.size > furthest else failures + 1
            furthest = max(furthest, partial.size)
            if failures > RETRIES or _is_refusal(error):
                return _reason(error)
            sleep(failures)
        else:
            return None


def _receive(url: str, partial: _Partial, copies: int) -> None:
    start = max(partial.size - 1, 0)  # a range that starts at the file's end would be refused
    response = _get(url, start)
    ranged = (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)
    if start and response.status_code in ranged and not partial.continues_with(response, start):
        log.info(f"{partial.name} has changed on the server, so its download starts again")
        response.close()
        response = _get(url, 0)
    with response:
        response.raise_for_status()
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            start = 0
        total = _total_size(response)
        purpose = f"downloading {'and unpacking ' * (copies > 1)}{partial.name}"
        require_space(partial.content.parent, copies * total - partial.size, purpose)
        with writing(partial.content), partial.content.open("ab") as file, progress_bar() as bar:
            file.truncate(start)
            partial.version.write_text(_version(response), encoding="utf-8")
            task = bar.add_task(f"{partial.name}, MB", total=total / 1e6 or None)
            bar.advance(task, start / 1e6)
            for chunk in response.iter_content(1 << 16):
                bar.advance(task, file.write(chunk) / 1e6)
            file.flush()
            os.fsync(file.fileno())
    if partial.size < total:  # a server may send less than the range asked for
        raise requests.exceptions.ChunkedEncodingError


def _get(url: str, start: int) -> requests.Response:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    return requests.get(url, headers=headers, stream=True, timeout=TIMEOUT)


def _total_size(response: requests.Response) -> int:
    """Of the whole file, or 0 if the server does not say."""
    stated = response.headers.get("Content-Range") or response.headers.get("Content-Length", "")
    found = re.search(r"\d+$", stated)
    return int(found[0]) if found and not _is_compressed(response) else 0


def _version(response: requests.Response) -> str:
    tag = response.headers.get("ETag") or response.headers.get("Last-Modified")
    return f"{tag} {_total_size(response)}"


def _is_compressed(response: requests.Response) -> bool:
    return response.headers.get("Content-Encoding", "identity") != "identity"


def _is_refusal(error: requests.RequestException) -> bool:
    status = error.response.status_code if error.response is not None else 0
    return 400 <= status < 500 and status not in _BUSY


def _reason(error: requests.RequestException) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the download was cut short"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the server cannot be reached"
    return str(error)
