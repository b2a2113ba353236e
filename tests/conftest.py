import os
import subprocess
import sys
from pathlib import Path

import pytest

from graphsum.runtime import prepare_for_paddle

ROOT = Path(__file__).parents[1]
prepare_for_paddle()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["GRAPHSUM_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and of the release's recorded outputs, which cannot be committed."""
    folder = Path(os.environ.get("GRAPHSUM_SHARED", ROOT.parent / "shared")).resolve()
    if not (folder / "parity").is_dir():
        reason = f"{folder} has no recorded outputs; set GRAPHSUM_SHARED"
        (pytest.fail if os.environ.get("GRAPHSUM_REQUIRE_SHARED") else pytest.skip)(reason)
    return folder


@pytest.fixture
def cli(capsys):
    """Run a command in this process, and return its status, output and notes."""
    from graphsum.cli import main

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def command():
    """The words that start a command in a process of its own."""
    return lambda *arguments: [sys.executable, "-m", "graphsum", *map(str, arguments)]
