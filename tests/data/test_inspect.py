import json

import pytest

ROWS = [
    {"id": "a", "documents": ["the fire\nthe fire\nжук\nthe end", ""], "summary": "a fire"},
    {"id": "b", "documents": ["a fire", "a  fire"]},
    {"id": "b", "documents": []},
]


@pytest.mark.parametrize("as_shards", [False, True])
def test_a_corpus_and_its_shards_show_the_same_faults(cli, newsroom, tmp_path, as_shards):
    data = tmp_path / "a.jsonl"
    data.write_text("\n".join(map(json.dumps, ROWS)))
    flags = ["--vocab_path", newsroom / "vocab.model", "--max_para_num", 3]
    if as_shards:
        cli("preprocess", data, "--output", data := tmp_path / "shards", *flags)
    report = json.loads(cli("inspect", data, *flags, "--json").stdout)
    assert {name: found["ids"] for name, found in report["faults"].items()} == {
        "empty": ["b"],
        "with empty document": ["a"],
        "with repeated document": ["b"],
        "without reference": ["b", "b"],
        "with a repeated id": ["b"],
    } | ({"shortened": ["a"]} if as_shards else {})
    sizes = report["sizes"]
    assert sizes["unknown source ids, %"]["max"] > sizes["unknown source ids, %"]["min"] == 0
    assert sizes["graph density, %"]["max"] == pytest.approx(100 / 3)
    if not as_shards:
        assert sizes["words past the paragraph budget, %"]["max"] == pytest.approx(100 * 2 / 7)
    assert "1 with repeated document: b" in cli("inspect", data).stdout


def test_the_releases_files_show_what_a_preset_cuts(cli, shared):
    result = cli("inspect", shared / "data/release-shards/test", "--config", "multinews", "--json")
    report = json.loads(result.stdout)
    assert (report["clusters"], report["sizes"]["model's paragraphs"]["max"]) == (10, 30)
    assert report["sizes"]["source ids cut, %"]["mean"] > 0
