"""The fused kernels build themselves once, and their absence costs only speed."""

import os
import subprocess
import sys

import pytest

REPORT_FORM = """
from graphsum.display.console import show_notes
from graphsum.runtime import start_paddle
show_notes()
start_paddle(threads=1)
import paddle
from graphsum import kernels
ones = paddle.ones([2, 2])
print(kernels.linear.__module__, kernels.linear(ones, ones, ones[0]).sum().item())
"""


def start(cache, **variables):
    environment = os.environ | {"GRAPHSUM_CACHE": str(cache), "GRAPHSUM_KERNELS": ""} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [sys.executable, "-c", REPORT_FORM], env=environment, text=True, **pipes
    )


def test_two_first_starts_at_once_share_one_build(tmp_path):
    processes = [start(tmp_path), start(tmp_path)]
    outputs, notes = zip(*(process.communicate() for process in processes), strict=True)
    assert outputs == ("graphsum.kernels.fused 12.0\n",) * 2
    assert "".join(notes).count("compiling") == 1


@pytest.mark.parametrize(
    ("compiler", "cause"), [("no-such-compiler", "no compiler"), ("false", "compiler failed")]
)
def test_a_failed_build_says_so_in_one_line_and_goes_on(tmp_path, compiler, cause):
    output, notes = start(tmp_path, CXX=compiler).communicate()
    assert output == "graphsum.kernels.portable 12.0\n"
    (line,) = (line for line in notes.splitlines() if not line.startswith("compiling"))
    assert "without the fused" in line
    assert cause in line


def test_an_unknown_form_is_refused(cli, trained, monkeypatch, tmp_path):
    monkeypatch.setenv("GRAPHSUM_KERNELS", "fastest")
    result = cli("infer", "--init_checkpoint", trained, "--decode_path", tmp_path)
    assert result.returncode == 2
    assert "GRAPHSUM_KERNELS" in result.stderr
