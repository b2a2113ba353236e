"""Commands work where the home cannot be written. One under a file stops root too."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from graphsum.kernels.fused import build
from graphsum.runtime.folders import cache_folder, private_temporary_folder

pytestmark = pytest.mark.slow


@pytest.fixture(params=["home", "home/.cache"])
def homeless(request, tmp_path, monkeypatch):
    """That path is a file. Returns the temporary folder."""
    (tmp_path / request.param).parent.mkdir(exist_ok=True)
    (tmp_path / request.param).touch()
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr("tempfile.tempdir", None)
    for name in ("GRAPHSUM_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "tmp"


@pytest.mark.parametrize("homeless", ["home/.cache"], indirect=True)
def test_train_infer_and_summarize(homeless, command, tiny, examples_folder, tmp_path):
    def run(*arguments):
        environment = os.environ | {"GRAPHSUM_KERNELS": "portable"}  # which decodes in a graph
        result = subprocess.run(command(*arguments), env=environment, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout

    release = tmp_path / "test/0.json"  # the release's data is converted into the cache
    release.parent.mkdir()
    row = {"src": [[20, 21], [22]], "tgt": [4, 20, 5], "sim_graph": [[1, 0], [0, 1]]}
    release.write_text(json.dumps([row | {"tgt_str": "a"}]))
    folder = tmp_path / "run"
    run("train", *tiny(folder, max_steps=1))
    run("infer", "--init_checkpoint", folder, "--test_set", release.parent, "--threads=1")
    assert list(homeless.glob("graphsum-*/shards/*"))
    run("summarize", examples_folder / "harbour-flood", "--model", folder, "--threads=1")


def test_kernels_are_built_once_in_a_private_folder(homeless, monkeypatch):
    builds = []
    monkeypatch.setattr(build, "_compile", lambda _, library: builds.append(library.touch()))
    monkeypatch.setenv("CXX", "true")
    assert build._library() == build._library()
    assert len(builds) == 1
    assert build._library().parents[1] == cache_folder()
    assert (cache_folder().parent, cache_folder().stat().st_mode & 0o777) == (homeless, 0o700)


def test_kernels_in_a_cache_that_became_read_only_are_used(homeless, monkeypatch, tmp_path):
    monkeypatch.setattr(build, "_compile", lambda _, library: library.touch())
    monkeypatch.setenv("CXX", "true")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "image"))
    built = build._library()
    monkeypatch.setattr("graphsum.runtime.folders.can_write", lambda folder: False)
    assert build._library() == built
    assert built.is_relative_to(tmp_path / "image")


@pytest.mark.parametrize("taken", ["open to all", "a link"])
def test_a_temporary_folder_that_others_could_fill_is_not_used(homeless, taken):
    usual = Path(homeless, f"graphsum-{os.geteuid()}")
    if taken == "a link":
        (homeless / "elsewhere").mkdir(mode=0o700)
        usual.symlink_to("elsewhere")
    else:
        usual.mkdir()
        usual.chmod(0o777)
    assert private_temporary_folder() != usual
    assert private_temporary_folder().stat().st_mode & 0o777 == 0o700
