"""A result is named by the content of all that made it. A path or a name is never enough."""

import hashlib
import json
import sysconfig
from contextlib import suppress
from functools import cache
from modulefinder import ModuleFinder
from pathlib import Path


def identity(*parts: object) -> str:
    """The SHA-256 of JSON values, among which a `Path` stands for its content, wherever it lies."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_content).encode()).hexdigest()


def file_sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def stamp(path: Path) -> tuple[str, int, int, int]:
    """For a cache of what is slow to read. A copy can keep a file's mtime, but not its ctime."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def code_identity(file: Path, root: Path) -> str:
    """Of a user's Python file and of all that it imports from the folder `root`."""
    finder = ModuleFinder([str(root)], excludes=["graphsum"])
    if root != Path(sysconfig.get_path("purelib")):  # there it would read every library
        with suppress(SyntaxError):  # running the file reports that
            finder.run_script(str(file))
    found = (getattr(module, "__file__", None) for module in finder.modules.values())
    files = {file, *map(Path, filter(None, found))}
    return identity(sorted(map(file_sha256, files)))


@cache
def package_identity() -> str:
    """Of GraphSum's own source, in which a researcher may have edited an equation."""
    return identity(Path(__file__).parents[1])


def _content(path: Path) -> object:
    if not path.is_dir():
        return file_sha256(path)
    entries = (entry for entry in path.iterdir() if not entry.name.startswith((".", "__pycache__")))
    return {entry.name: entry for entry in entries}
