"""The fused kernels build themselves once, and their absence costs only speed."""

import os
import platform
import subprocess
import sys

import pytest

from graphsum.kernels.fused import build

pytestmark = pytest.mark.slow

REPORT_FORM = """
from graphsum.runtime.console import show_notes
from graphsum.models.start import start_paddle
show_notes()
start_paddle(threads=1)
import paddle
from graphsum import kernels
ones = paddle.ones([2, 2])
form = "fused" if kernels.is_fused() else "portable"
print(form, kernels.linear(ones, ones, ones[0]).sum().item())
"""


def start(cache, program=REPORT_FORM, **variables):
    environment = os.environ | {"GRAPHSUM_CACHE": str(cache), "GRAPHSUM_KERNELS": ""} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", program], env=environment, text=True, **pipes)


def test_two_first_starts_at_once_share_one_build(tmp_path):
    processes = [start(tmp_path), start(tmp_path)]
    outputs, notes = zip(*(process.communicate() for process in processes), strict=True)
    assert outputs == ("fused 12.0\n",) * 2
    assert "".join(notes).count("compiling") == 1


@pytest.mark.parametrize(
    ("compiler", "cause"), [("no-such-compiler", "no compiler"), ("false", "compiler failed")]
)
def test_a_failed_build_says_so_in_one_line_and_goes_on(tmp_path, compiler, cause):
    output, notes = start(tmp_path, CXX=compiler).communicate()
    assert output == "portable 12.0\n"
    (line,) = (line for line in notes.splitlines() if not line.startswith("compiling"))
    assert "without the fused" in line
    assert cause in line


@pytest.fixture
def compiler(tmp_path, monkeypatch):
    """Install a stand-in of some version, which writes that version as its library."""
    path = tmp_path / "c++"
    monkeypatch.setenv("CXX", str(path))
    monkeypatch.setenv("GRAPHSUM_CACHE", str(tmp_path))

    def install(version):
        path.write_text(
            f'#!/bin/sh\nfor last; do :; done\n[ "$last" = --version ] && echo {version} && exit\n'
            f'echo {version} > "$last"; echo {version} >> "$0.builds"\n'
        )
        path.chmod(0o755)
        return path

    return install


def test_each_version_of_the_compiler_builds_once(compiler, tmp_path):
    for version in ("12", "12", "13", "12"):
        compiler(version)
        assert build._library().read_text().strip() == version
    assert (tmp_path / "c++.builds").read_text().split() == ["12", "13"]


def test_a_library_outlives_its_compiler(compiler):
    path = compiler("12")
    built = build._library()
    path.unlink()
    assert build._library() == built


# A large block has a mapping of its own, above the heap, unless malloc has been told otherwise.
REPORT_HEAP = """
import ctypes
libc = ctypes.CDLL(None)
libc.malloc.restype = libc.sbrk.restype = ctypes.c_void_p
print("heap" if libc.malloc(1 << 26) < libc.sbrk(0) else "mapped")
"""
ALLOW_TUNING = "from graphsum.runtime.paddle_state import allow_heap_tuning; allow_heap_tuning()"


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's malloc is tuned")
@pytest.mark.parametrize(
    ("first", "variables", "place"),
    [
        ("", {}, "mapped"),
        (ALLOW_TUNING, {}, "heap"),
        (ALLOW_TUNING, {"GRAPHSUM_KEEP_HEAP": "0"}, "mapped"),
    ],
    ids=["library", "program", "overruled"],
)
def test_malloc_changes_only_when_the_program_allows_it(first, variables, place, monkeypatch):
    monkeypatch.delenv("GRAPHSUM_KEEP_HEAP", raising=False)
    process = start(os.environ["GRAPHSUM_CACHE"], first + REPORT_FORM + REPORT_HEAP, **variables)
    assert process.communicate()[0].split() == ["fused", "12.0", place]


def test_an_unknown_form_is_refused(cli, trained, monkeypatch, tmp_path):
    monkeypatch.setenv("GRAPHSUM_KERNELS", "fastest")
    result = cli("infer", "--init_checkpoint", trained, "--decode_path", tmp_path)
    assert result.returncode == 2
    assert "GRAPHSUM_KERNELS" in result.stderr
