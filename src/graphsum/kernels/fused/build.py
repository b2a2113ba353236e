"""Compiling the operators for this CPU, once, into the user's cache."""

import ctypes
import hashlib
import os
import re
import shlex
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

import paddle
from filelock import FileLock

from graphsum.runtime.console import log
from graphsum.runtime.cpu import cpu_description
from graphsum.runtime.files import atomic_file
from graphsum.runtime.folders import cache_folder, usual_cache_folder
from graphsum.runtime.processes import run_program

SOURCES = Path(__file__).parent
FLAGS = "-std=c++17 -O3 -march=native -ffp-contract=fast -fopenmp-simd -pthread -fPIC -shared"
FLAGS += " -Wall -Wextra -fvisibility-inlines-hidden -fno-semantic-interposition"


class BuildError(Exception):
    """Says in a few words why there is no library."""


@cache
def load_operators() -> ctypes.CDLL:
    """Register the operators with Paddle, building them first if need be."""
    if int(paddle.version.major) < 3:
        raise BuildError("they need PaddlePaddle 3")
    try:
        library = _library()
        loaded = ctypes.CDLL(str(library))
        paddle.base.core.load_op_meta_info_and_register_op(str(library))
    except (OSError, RuntimeError) as error:
        raise BuildError(str(error).partition("\n")[0]) from None
    return loaded


def _library() -> Path:
    compiler = [*shlex.split(os.environ.get("CXX") or "g++"), *FLAGS.split()]
    recipe = _recipe(compiler)
    if not shutil.which(compiler[0]):
        # An image may keep the library and drop the compiler: any version's build will do.
        if built := _built(f"{recipe}-*.so"):
            return built
        raise BuildError(f"there is no compiler {compiler[0]}; install it, or name another in CXX")
    name = f"{recipe}-{hashlib.sha256(_version(compiler)).hexdigest()[:8]}.so"
    if built := _built(name):
        return built
    library = cache_folder() / "kernels" / name
    library.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(library.with_suffix(".lock")):
        if not library.exists():  # another process may have built it meanwhile
            _compile(compiler, library)
    return library


def _built(pattern: str) -> Path | None:
    """The newest such library, also in a cache that has become read-only."""
    found: list[Path] = []
    for folder in {usual_cache_folder(), cache_folder()}:
        with suppress(PermissionError):
            found += (folder / "kernels").glob(pattern)
    return max(found, key=lambda path: path.stat().st_mtime, default=None)


def _recipe(compiler: list[str]) -> str:
    """A digest of all that decides the library, but for the compiler's version."""
    features = re.findall(r"^(?:flags|Features).*", cpu_description(), re.MULTILINE)
    digest = hashlib.sha256(repr([compiler, features, paddle.version.commit]).encode())
    for source in sorted([*SOURCES.rglob("*.h"), *SOURCES.rglob("*.cc")]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _version(compiler: list[str]) -> bytes:
    """The first line only: the others follow the locale and the place of installation."""
    result = run_program([*compiler, "--version"])
    return result.stdout.partition(b"\n")[0]


def _compile(compiler: list[str], library: Path) -> None:
    report = library.with_suffix(".log")
    failed = BuildError(f"the compiler failed; see {report}, and delete it to try again")
    if report.exists():
        raise failed
    log.info("compiling the fused CPU kernels, once")
    with atomic_file(library) as scratch:
        # No path to Paddle's libraries is stored: a process that loads ours has them already.
        inputs = ["-isystem", paddle.sysconfig.get_include(), str(SOURCES / "operators.cc")]
        inputs += ["-L", paddle.sysconfig.get_lib(), "-lphi_core", "-lcommon"]
        result = run_program([*compiler, *inputs, "-o", str(scratch)], has_children=True)
        if result.returncode:
            report.write_bytes(result.stderr)
            raise failed
