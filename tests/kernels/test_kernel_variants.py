"""The kernels' tests again, at every vector width and under Clang, built without a warning."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import paddle
import pytest

from graphsum.kernels.fused.build import load_operators
from graphsum.runtime.cpu import usable_cores

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(int(paddle.version.major) < 3, reason="needs PaddlePaddle 3"),
]

NAMES = "fused_kernels", "kernel_checks", "replay"
TESTS = [Path(__file__).with_name(f"test_{name}.py") for name in NAMES]


def compilers():
    """The ordinary run of the tests has one of the three widths, which leaves two."""
    wider, narrower = (lanes for lanes in (16, 8, 4) if lanes != load_operators().graphsum_lanes())
    # -Wpsabi only notes that vectors wider than this CPU's are passed in memory.
    with_width = "g++ -Wno-psabi -DGRAPHSUM_LANES={}".format
    return {"wider": with_width(wider), "narrower": with_width(narrower), "clang": "clang++"}


@pytest.fixture(scope="module")
def runs(request, tmp_path_factory):
    """Each selected variant's run of the tests. They go side by side, since compiling is slow."""
    selected = [
        item.callspec.params["variant"]
        for item in request.session.items
        if item.path == request.path
    ]

    def run(variant, folder):
        words = [sys.executable, "-m", "pytest", "-qx", f"--basetemp={folder}", *map(str, TESTS)]
        environment = os.environ | {"CXX": f"{compilers()[variant]} -Werror"}
        return subprocess.run(words, env=environment, capture_output=True, text=True)

    with ThreadPoolExecutor(usable_cores()) as pool:
        yield {
            variant: pool.submit(run, variant, tmp_path_factory.mktemp(variant))
            for variant in selected
            if shutil.which(compilers()[variant].split()[0])
        }


@pytest.mark.parametrize("variant", ["wider", "narrower", "clang"])
def test_the_kernels_pass_their_tests(variant, runs, missing):
    if variant not in runs:
        missing(f"there is no {compilers()[variant].split()[0]}")
    result = runs[variant].result()
    assert result.returncode == 0, result.stdout + result.stderr
