"""The encoder's half of benchmarks/graph_control.py. The decoder's takes too long for a test."""

import importlib.util
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parents[2] / "benchmarks/graph_control.py"


@pytest.fixture(scope="module")
def control():
    spec = importlib.util.spec_from_file_location(SCRIPT.stem, SCRIPT)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_a_task_that_needs_the_graph_is_solved_only_with_it(control, tmp_path):
    control.write_task(tmp_path, "first")
    run = control.train(tmp_path, "encoder", max_steps=250, pos_win=1, dec_graph_layers=1)
    assert control.accuracy(tmp_path, run) > 90
    assert control.accuracy(tmp_path, run, graph_control="shuffled") < 35
