"""examples/two_graphs.py: a setting of its own, two graphs, document ids and a second loss."""

import json

import pytest

import graphsum

pytestmark = pytest.mark.slow

TINY = {"hidden_size": 16, "max_steps": 2, "max_out_len": 8, "dec_graph_layers": 1}


def test_experiment_sweeps_it(cli, examples_folder, newsroom, metrics, tmp_path, monkeypatch):
    assert len((examples_folder / "two_graphs.py").read_text().splitlines()) < 60
    grid = json.loads((examples_folder / "two_graphs.json").read_text())
    [system] = grid["systems"].values()
    system.update(paper="demo", settings=system["settings"] | TINY)
    (tmp_path / "grid.json").write_text(json.dumps(grid | {"baselines": []}))
    monkeypatch.chdir(examples_folder.parent)
    corpora = (f"--{split}={newsroom / split}.jsonl" for split in ("train", "dev", "test"))
    own = "--output", tmp_path / "out", "--vocab_path", newsroom / "vocab.model", "--limit", 2
    result = cli("experiment", tmp_path / "grid.json", *corpora, *own, "--json")
    assert result.returncode == 0, result.stderr
    names = [row["name"] for row in json.loads(result.stdout)["systems"]]
    assert names == ["two graphs echo_weight=0", "two graphs echo_weight=1"]
    assert result.stderr.count("preprocess: ") == 3

    runs = {
        json.loads(path.read_text())["settings"]["echo_weight"]: path.parents[1]
        for path in tmp_path.glob("out/runs/*/step_2/settings.json")
    }
    assert metrics(runs[0])[-1]["loss_echo"] == 0 < metrics(runs[1])[-1]["loss_echo"]

    def graph(paragraphs, documents):
        seen.append(documents)
        return [[0.5] * len(paragraphs)] * len(paragraphs)

    seen, name = [], system["settings"]["model_name"]
    summarizer = graphsum.Summarizer.load(runs[1], model_name=name, threads=1)
    summarizer.summarize(["The fire broke out at night.", "The fire closed the road."], graph=graph)
    assert [0, 1] in seen
