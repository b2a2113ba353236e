import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file

import graphsum


def weights(folder):
    return load_file(folder / "model.safetensors")


def test_the_average_is_a_checkpoint_that_outlives_its_run(cli, run_copy, tiny, tmp_path):
    mean = tmp_path / "mean"
    assert cli("average", run_copy, "--last", 2, "--output", mean).stdout == f"{mean}\n"
    first, last, found = map(weights, (run_copy / "step_6", run_copy / "step_12", mean))
    assert found.keys() == last.keys()
    for name, tensor in found.items():
        np.testing.assert_allclose(tensor, (first[name] + last[name]) / 2, atol=1e-7)
    assert json.loads((mean / "settings.json").read_text())["averaged_steps"] == [6, 12]
    shutil.rmtree(run_copy)
    decoded = graphsum.infer(init_checkpoint=mean, decode_path=tmp_path / "out", threads=1)
    assert len(decoded.summaries) == 7
    tuning = tiny(tmp_path / "tuned", init_pretraining_params=mean, max_steps=1)
    assert cli("train", *tuning).returncode == 0


def test_the_average_of_one_is_the_last_with_its_attachments(cli, run_copy, contents):
    (run_copy / "step_12" / "salience").mkdir()
    (run_copy / "step_12" / "salience" / "model").write_text("kept")
    assert cli("average", run_copy, "--last", 1, "--output", run_copy / "mean").returncode == 0
    last, mean = contents(run_copy / "step_12"), contents(run_copy / "mean")
    differing = {path.name for path in last if last[path] != mean.get(path)}
    assert differing == {"optimizer.safetensors", "progress.json", "settings.json"}


@pytest.mark.parametrize(
    ("run", "last", "output", "message"),
    [
        ("run", 3, "mean", "only the steps 6, 12"),
        ("run", 0, "mean", "last cannot be"),
        ("run/step_6", 1, "mean", "give a run's folder"),
        ("run", 2, "run/step_6", "already exists"),
        ("run", 2, "run/step_13", "taken for a step"),
    ],
)
def test_a_mistake_is_refused(refused, run_copy, tmp_path, run, last, output, message):
    words = tmp_path / run, "--last", last, "--output", tmp_path / output
    assert message in refused("average", *words)


@pytest.mark.parametrize("step", ["step_6", "step_12"])
def test_a_cut_checkpoint_is_named(refused, run_copy, tmp_path, step):
    path = run_copy / step / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-9])
    assert str(path) in refused("average", run_copy, "--last", 2, "--output", tmp_path / "mean")


def test_steps_of_another_vocabulary_are_refused(refused, run_copy, tmp_path):
    path = run_copy / "step_6" / "settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"vocabulary": "another"}))
    words = run_copy, "--last", 2, "--output", tmp_path / "mean"
    assert "different models" in refused("average", *words)
