"""--model_name FILE.py:CLASS"""

import json
import shutil

import pytest
from safetensors.numpy import load_file

import graphsum
from graphsum.commands import main

pytestmark = pytest.mark.slow

TRAP = "from pathlib import Path\nPath(__file__).with_name('ran').touch()\n"


@pytest.fixture(scope="module")
def name(examples_folder):
    return f"{examples_folder}/learned_bias.py:LearnedBias"


@pytest.fixture(scope="module")
def run(name, tiny, newsroom, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "run"
    assert main(["train", *tiny(folder, model_name=name, test_set=newsroom / "test")]) == 0
    return folder


def test_it_learns_its_parameter_and_resumes_exactly(cli, run, name, tiny, tmp_path):
    weights = load_file(run / "step_4/model.safetensors")
    first, second = weights["strength"].ravel()
    assert abs(first - second) > 5e-3  # weight decay alone would keep the heads equal
    for steps in (2, 4):
        assert cli("train", *tiny(tmp_path, model_name=name, max_steps=steps)).returncode == 0
    resumed = load_file(tmp_path / "step_4/model.safetensors")
    assert all((resumed[key] == weights[key]).all() for key in weights)


def test_it_decodes_in_workers_and_from_a_file_that_has_moved(run, name, tmp_path, monkeypatch):
    shutil.copy(name.partition(":")[0], tmp_path / "moved.py")
    monkeypatch.chdir(tmp_path)
    alone = graphsum.infer(init_checkpoint=run, model_name=name)
    shared = graphsum.infer(init_checkpoint=run, model_name="moved.py:LearnedBias", workers=2)
    assert [p.ids for p in alone.summaries] == [p.ids for p in shared.summaries]
    summarizer = graphsum.Summarizer.load(run, model_name="moved.py:LearnedBias")
    assert summarizer.summarize(["The river rose overnight."], min_out_len=3).sentences


def test_a_checkpoint_runs_no_code_that_the_user_has_not_named(refused, run, tiny, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    (tmp_path / "trap.py").write_text(TRAP)
    (tmp_path / "news.txt").write_text("The river rose overnight.")
    header = json.loads((copy / "step_4/settings.json").read_text())
    header["settings"]["model_name"] = f"{tmp_path}/trap.py:Trap"
    (copy / "step_4/settings.json").write_text(json.dumps(header))
    for words in (
        ["infer", "--init_checkpoint", copy, "--decode_path", tmp_path / "out"],
        ["train", *tiny(copy, max_steps=6)],
        ["train", *tiny(tmp_path / "new", init_pretraining_params=copy)],
        ["summarize", tmp_path / "news.txt", "--model", copy],
    ):
        assert f"give --model_name {tmp_path}/trap.py:Trap" in refused(*words)
    assert "has Trap" in refused("infer", "--init_checkpoint", copy, "--model_name", "graphsum")
    assert not (tmp_path / "ran").exists()


def test_another_class_does_not_take_over_a_checkpoint(refused, name, tiny, run_copy):
    assert "has graphsum" in refused("train", *tiny(run_copy, model_name=name, max_steps=20))
    with pytest.raises(graphsum.UserError, match="has graphsum"):
        graphsum.Summarizer.load(run_copy, model_name=name)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "does not exist"),
        ("class Mine: pass", "has no model Mine"),
        ("x = 1\nimport absent_module", "line 2: ModuleNotFoundError"),
        ("class Mine(", "SyntaxError"),
    ],
)
def test_a_fault_in_the_file_is_named(refused, tiny, tmp_path, source, message):
    if source:
        (tmp_path / "mine.py").write_text(source)
    assert message in refused(
        "train", *tiny(tmp_path / "run", model_name=tmp_path / "mine.py:Mine")
    )


def test_it_joins_an_experiment(cli, name, newsroom, tmp_path):
    settings = {"hidden_size": 16, "max_steps": 2, "max_out_len": 8, "model_name": name}
    grid = {"systems": {"mine": {"paper": "demo", "settings": settings}}, "baselines": []}
    (tmp_path / "grid.json").write_text(json.dumps(grid))
    corpora = (f"--{split}={newsroom}/dev.jsonl" for split in ("train", "dev", "test"))
    places = "--output", tmp_path / "out", "--vocab_path", newsroom / "vocab.model"
    result = cli("experiment", tmp_path / "grid.json", *corpora, *places, "--json")
    assert result.returncode == 0, result.stderr
    assert [(s["name"], s["count"]) for s in json.loads(result.stdout)["systems"]] == [("mine", 5)]
    assert "strength" in load_file(next(tmp_path.glob("out/runs/LearnedBias-*/*/model.*tensors")))
