"""A benchmark that cannot run says what it lacks, before it times anything."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


def refusal(shared, script, *arguments):
    command = [sys.executable, BENCHMARKS / script, *arguments]
    environment = os.environ | {"GRAPHSUM_SHARED": str(shared)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    return line


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("rouge.py", "multinews-500/test.jsonl.gz"),
        ("speed.py --no_peers", "spm9998_3.model"),
        ("speed.py --graphs", "MultiNews.30.valid.0.json"),
        ("summarize.py", "multinews-full/valid.csv"),
    ],
)
def test_missing_data_is_named(tmp_path, command, file):
    line = refusal(tmp_path / "absent", *command.split())
    assert file in line
    assert "set GRAPHSUM_SHARED" in line


def test_of_incomplete_data_only_the_rest_is_named(tmp_path):
    touch(tmp_path, "data/multinews-full/valid.csv")
    assert "lacks data/multinews-500/valid.jsonl.gz:" in refusal(tmp_path, "summarize.py")


def test_missing_peers_are_named(tmp_path):
    splits = ("test", "train", "valid")
    shards = (f"data/release-shards/{split}/MultiNews.30.{split}.0.json" for split in splits)
    touch(tmp_path, "data/spm9998_3.model", "peers/ctranslate2_decode.py", *shards)
    venv.create(tmp_path / "bare", symlinks=True)
    line = refusal(tmp_path, "speed.py", "--peer_python", tmp_path / "bare/bin/python")
    assert "lacks peers/pytorch_train.py:" in line
    assert "pip install torch ctranslate2" in line
    assert "--no_peers" in line
    assert "is not a program" in refusal(tmp_path, "speed.py", "--peer_python", tmp_path / "none")
