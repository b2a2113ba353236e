"""Against the bert-score package, whose values scripts/record_bertscore.py wrote down."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

RECORD = json.loads(Path(__file__).with_name("bertscore.json").read_bytes())


def test_each_examples_score_is_the_packages(cli, tmp_path):
    rows, scores = tmp_path / "rows.jsonl", tmp_path / "scores.jsonl"
    pairs = ({"prediction": x["candidate"], "summary": x["references"]} for x in RECORD["examples"])
    rows.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    result = cli(
        *("evaluate", "--candidates", rows, "--references", rows, "--per_example", scores),
        *("--metrics", "bertscore", "--bertscore_model", RECORD["model"]),
    )
    assert f"bertscore:{RECORD['model']}|layer:10" in result.stdout, result.stderr
    found = [json.loads(line)["bertscore"] for line in scores.read_text().splitlines()]
    assert found == pytest.approx([x["f1"] for x in RECORD["examples"]], abs=0.01)


def test_an_unknown_model_needs_its_layer(refused, tmp_path):
    (tmp_path / "a.txt").write_text("One.")
    files = "--candidates", tmp_path / "a.txt", "--references", tmp_path / "a.txt"
    flags = "--metrics", "bertscore", "--bertscore_model", "mine"
    assert "--bertscore_layer" in refused("evaluate", *files, *flags)
