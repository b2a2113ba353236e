"""No command destroys a file that it reads, or one that it was not told to write."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from graphsum import read_documents
from graphsum.checkpoints.run_folder import prune, saved_steps
from graphsum.training.metrics import check_metrics_file

TEXT = "The café by the harbour flooded on Monday. Repairs will cost €20 a day, said 李明."
ROW = {"id": "a", "documents": [TEXT], "summary": "The harbour flooded."}
PREDICTION = {"id": "a", "summary": "It flooded.", "ids": [1], "score": 0.0}
FILES = {
    "notes/a.txt": TEXT,
    "notes/deep/page.html": "<html><body><p>The ferry stopped running at noon.</p></body></html>",
    "linked.txt": "The mayor closed the road along the harbour.",
    "data/corpus.jsonl": json.dumps(ROW),
    "x.src": TEXT,
    "x.tgt": "The harbour flooded.",
    "out/test_final_preds.jsonl": json.dumps(PREDICTION),
    "out/page.html": "<p>A document beside the predictions.</p>",
    "graph.py": "def build(paragraphs): ...",
    "config.json": "{}",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n", encoding="utf-8")
    Path("notes/link.txt").symlink_to("../linked.txt")
    Path("alias").symlink_to("notes")


@pytest.mark.parametrize(
    "words",
    [
        "summarize notes --html notes/deep/page.html",
        "summarize notes --html alias/a.txt",
        "summarize notes --html linked.txt",
        "summarize . --html x.tgt",
        "summarize out --html out/page.html",
        "summarize x.src --html x.tgt",
        "summarize notes --graph_function graph.py:build --html graph.py",
        "evaluate --candidates out --references x.tgt --per_example out/test_final_preds.jsonl",
        "evaluate --candidates out --references data --per_example data/corpus.jsonl",
        "evaluate --candidates out --references x.src --per_example x.tgt",
        "compare out x.tgt --references data --html out/test_final_preds.jsonl",
        "ranker data --vocab_path linked.txt --output data/corpus.jsonl",
        "ranker data --vocab_path linked.txt --config config.json --output config.json",
        "vocab x.src --output x.tgt",
        "train --config config.json --log_file config.json",
        "train --train_set data --log_file data/corpus.jsonl",
    ],
)
def test_no_output_replaces_an_input(refused, words):
    assert "is also an input" in refused(*words.split())


@pytest.mark.parametrize(
    "words",
    [
        "summarize notes --html notes/new.txt",
        "evaluate --candidates out --references data --per_example data/scores.jsonl",
        "vocab data --output data/vocab.model",
        "preprocess data --output data/shards --vocab_path absent.model",
        "sheets out x.tgt --sources data --output data/sheets",
        "experiment any --train data --dev x.src --test x.src --output data",
    ],
)
def test_an_output_that_may_become_an_input_is_noted(cli, words):
    assert "is inside the input" in cli(*words.split()).stderr


def test_a_pipe_is_not_replaced_by_a_file(refused):
    os.mkfifo("pipe.html")
    assert "a pipe or a device" in refused("summarize", "notes", "--html", "pipe.html")


def test_scores_may_be_written_again_beside_the_predictions(cli):
    Path("out/scores.csv").write_text("old")
    words = "evaluate --candidates out --references x.tgt --per_example out/scores.csv"
    assert cli(*words.split()).returncode == 0
    assert "rouge" in Path("out/scores.csv").read_text(encoding="utf-8").lower()


@pytest.mark.parametrize("folder", ["notes", "data"])
def test_our_page_is_written_again_and_never_read(cli, folder):
    words = "summarize", folder, "--json", "--html", f"{folder}/summary.html"
    first, second = cli(*words), cli(*words)
    assert (second.returncode, second.stdout) == (0, first.stdout)


def test_our_page_is_passed_over_even_when_it_is_named(cli):
    assert cli("summarize", "notes", "--html", "page.html").returncode == 0
    assert read_documents(["notes/a.txt", "page.html"]).names == ("a.txt",)


def test_an_experiment_keeps_a_page_that_is_not_ours(refused):
    words = "experiment page --train data --dev x.src --test x.src --output notes/deep"
    assert "page.html would be replaced" in refused(*words.split())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("metrics.jsonl", b'{"step": 1, "accuracy": 0.5}\n'),
        ("metrics.jsonl", b'{"step": 1, "loss": 0.5}'),
        ("metrics.jsonl", b"epoch,loss\n1,0.5\n"),
        ("metrics.jsonl", '{"epoch": 1}\n'.encode("utf-16")),
        ("budget.json", b'{"rent": 900}'),
        ("test_final_preds.candidate", b"what the release wrote\n"),
    ],
)
def test_training_keeps_another_programs_file(refused, tiny, newsroom, tmp_path, name, content):
    Path(name).write_bytes(content)
    flags = tiny(
        tmp_path, max_minutes=0.01, do_test=True, test_set=newsroom / "test", decode_path=tmp_path
    )
    assert f"{name} would be replaced" in refused("train", *flags)


@pytest.mark.parametrize("content", [b"", b'{"st', b'{"step": 1, "lo', b"\0\0\0"])
def test_metrics_that_a_crash_cut_are_ours(tmp_path, content):
    Path("metrics.jsonl").write_bytes(content)
    check_metrics_file(tmp_path)


def test_only_our_checkpoints_are_pruned(run_copy):
    shutil.copytree("notes", run_copy / "step_3")
    prune(run_copy, 1, None)
    assert saved_steps(run_copy) == [3, 12]


@pytest.mark.parametrize("name", ["test_final_preds.gold", "test_final_preds.jsonl"])
def test_infer_replaces_only_its_own_files(cli, refused, trained, name):
    Path(name).write_text(json.dumps(ROW))
    words = "infer", "--init_checkpoint", trained, "--limit=1", "--decode_path"
    assert f"{name} would be replaced" in refused(*words, ".")
    assert cli(*words, "out").returncode == 0


def test_a_log_may_lie_in_a_run_but_not_be_one_of_its_files(cli, refused, run_copy):
    words = "infer", "--init_checkpoint", run_copy, "--limit=1", "--log_file"
    for name in ("metrics.jsonl", "step_12/model.safetensors"):
        assert "is also an input" in refused(*words, run_copy / name)
    (run_copy / "notes.log").write_text("earlier\n")
    assert cli(*words, run_copy / "notes.log").returncode == 0
    assert (run_copy / "notes.log").read_text().startswith("earlier\ndecoding")


def test_an_ascii_locale_prints_and_takes_any_text(command):
    words = command("summarize", "notes/a.txt", "--query", "café", "--html", "é.html")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    result = subprocess.run(words, env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr
    assert "The café by" in result.stdout.decode()
    assert "€20" in Path("é.html").read_text(encoding="utf-8")
