"""A limit on the size of files stands for the disk: writes fail in the same way, with no name."""

import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

from graphsum.runtime.console import log, more_notes, show_notes


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        with patch.object(sys, "dont_write_bytecode", True):  # an import would leave half a file
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    "words",
    [
        "summarize {corpus} --html",
        "evaluate --candidates {corpus} --references {corpus} --per_example",
        "sheets {corpus} {corpus} --names a,b --sources {corpus} --output",
        "vocab {corpus} --size 100 --output",
        "preprocess {corpus} --vocab_path {vocabulary} --output",
        "infer --init_checkpoint {run} --decode_path",
    ],
)
def test_a_full_disk_names_the_output(cli, newsroom, trained, tmp_path, words):
    paths = {"corpus": newsroom / "dev.jsonl", "vocabulary": newsroom / "vocab.model"}
    arguments = [word.format(**paths, run=trained) for word in words.split()]
    with room_for(100):
        result = cli(*arguments, tmp_path / "out")
    assert result.returncode == 1
    assert result.stderr.endswith(f"graphsum: {tmp_path}/out: File too large\n")
    assert not list(tmp_path.rglob("*.partial"))


def test_a_full_log_is_named_once_and_the_work_goes_on(tmp_path, capsys):
    show_notes()
    with more_notes(False, tmp_path / "log"), room_for(0):
        log.info("one")
        log.info("two")
    note = f"{tmp_path}/log: File too large; going on without this log"
    assert capsys.readouterr().err.splitlines() == ["one", note, "two"]


def test_a_full_standard_output_is_named(command, tmp_path):
    with Path(tmp_path, "out").open("w") as file, room_for(0):
        result = subprocess.run(command("--help"), stdout=file, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (1, "graphsum: standard output: File too large\n")
