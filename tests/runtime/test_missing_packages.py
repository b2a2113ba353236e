"""GraphSum with only the first stage of requirements.txt, or with none."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/harbour-flood"


def with_base_only(code, *arguments):
    """Run Python as if the later stages were not installed."""
    later = (ROOT / "requirements.txt").read_text().partition("# stage extras")[2]
    modules = re.findall(r"(?m)^(\w+)==", later.replace("-", "_").replace("paddlepaddle", "paddle"))
    start = f"import sys; sys.modules.update(dict.fromkeys({modules}))\n"
    words = sys.executable, "-c", start + code, *arguments
    return subprocess.run(words, capture_output=True, text=True)


def test_the_first_stage_is_enough_for_help_and_plain_text(tmp_path):
    code = """
import contextlib
from graphsum.commands import COMMANDS, main

for name in COMMANDS:
    with contextlib.suppress(SystemExit):
        assert main([name, "--help"]) == 0
example, corpus, page = sys.argv[1:]
assert main(["presets"]) == 0
assert main(["summarize", example, "--html", page]) == 0
assert main(["evaluate", "--candidates", corpus, "--references", corpus]) == 0
assert main(["compare", corpus, corpus, "--references", corpus, "--names", "a,b"]) == 0
"""
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text('{"documents": ["The harbour flooded."], "summary": "It flooded."}\n' * 2)
    result = with_base_only(code, EXAMPLE, corpus, tmp_path / "page.html")
    assert result.returncode == 0, result.stderr


def test_a_missing_package_is_one_message_with_the_remedy(tmp_path):
    (tmp_path / "corpus.parquet").write_bytes(b"PAR1")
    code = "from graphsum.commands import run_and_exit; run_and_exit('summarize')"
    result = with_base_only(code, tmp_path / "corpus.parquet")
    [message] = result.stderr.splitlines()
    assert result.returncode == 2
    assert "pyarrow is not installed; `sh run_graphsum.sh install`" in message


def test_a_missing_package_is_an_import_error_in_python():
    code = "import graphsum\ntry: graphsum.GraphSum\nexcept ImportError as error: print(error)"
    assert "paddle is not installed; `sh run_graphsum.sh install`" in with_base_only(code).stdout


def test_without_any_package_there_is_help_and_one_message():
    words = [sys.executable, "-S", "-m", "graphsum"]
    assert subprocess.run([*words, "--help"], cwd=ROOT / "src", capture_output=True).returncode == 0
    result = subprocess.run([*words, "train"], cwd=ROOT / "src", capture_output=True, text=True)
    [message] = result.stderr.splitlines()
    assert (result.returncode, "is not installed" in message) == (2, True)
