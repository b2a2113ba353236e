import subprocess
import sys

from graphsum.runtime.files import atomic_folder, write_text

WRITER = """
import sys
from pathlib import Path
from graphsum.runtime.files import atomic_folder

with atomic_folder(Path(sys.argv[1])) as scratch:
    (scratch / "half").touch()
    print(flush=True)
    input()
"""


def test_a_killed_writers_folder_is_cleared_and_a_live_ones_is_not(tmp_path):
    words = [sys.executable, "-c", WRITER, tmp_path / "shards"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write_text(tmp_path / "shards", "")
        assert list(tmp_path.rglob("half"))
        writer.kill()
    write_text(tmp_path / "other", "")
    assert {path.name for path in tmp_path.iterdir()} == {"other", "shards"}


def test_other_programs_folders_are_not_cleared(tmp_path):
    kept = [".video.12345.partial", ".shards.x.partial"]
    for name in kept:
        (tmp_path / name).mkdir()
    with atomic_folder(tmp_path / "shards"):
        pass
    assert {path.name for path in tmp_path.iterdir()} == {*kept, "shards"}
