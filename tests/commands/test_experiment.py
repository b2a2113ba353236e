import json
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from graphsum.checkpoints.run_folder import saved_steps
from graphsum.commands.experiment import GRIDS, Experiment, Grid, Options, read_grid
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve

pytestmark = pytest.mark.slow

TINY = {"hidden_size": 16, "max_steps": 2, "max_out_len": 8, "dec_graph_layers": 1}


@pytest.mark.parametrize("path", sorted(GRIDS.glob("*.json")), ids=lambda path: path.stem)
def test_the_shipped_grids_name_distinct_and_valid_systems(path):
    systems = read_grid(path.stem).systems.values()
    for size in ("paper", "small"):
        flags = [{"config": getattr(s, size), **s.settings, **s.search} for s in systems]
        recipes = [str(resolve(Settings, own).recipe()) for own in flags if own["config"]]
        assert len(set(recipes)) == len(recipes) > 1


@pytest.fixture
def experiment(newsroom, tmp_path):
    def words(systems):
        (tmp_path / "grid.json").write_text(json.dumps({"systems": systems, "max_words": 9}))
        corpora = (f"--{split}={newsroom / split}.jsonl" for split in ("train", "dev", "test"))
        own = "--output", tmp_path / "out", "--vocab_path", newsroom / "vocab.model"
        return "experiment", tmp_path / "grid.json", *corpora, *own, "--limit", 4, "--json"

    return words


def test_a_grid_ends_in_a_table_and_repeats_no_step(cli, experiment, tmp_path):
    system = {"paper": "demo", "settings": TINY}
    words = experiment({"beam, 3": system, "greedy": system | {"search": {"beam_size": 1}}})
    first = cli(*words, "--jobs", 2)
    rows = json.loads(first.stdout)["systems"]
    assert [(row["name"], row["count"]) for row in rows] == [
        ("lead", 4),
        ("beam, 3", 4),
        ("greedy", 4),
    ]
    assert (first.stderr.count("train: "), first.stderr.count("infer: ")) == (1, 2)
    assert "greedy" in (tmp_path / "out/grid.html").read_text()

    again = cli(*words)
    assert again.stdout == first.stdout
    assert str(tmp_path / "out/r") not in again.stderr

    seeded = cli(*words, "--seeds", 2, "--jobs", 2)
    assert (seeded.stderr.count("train: "), seeded.stderr.count("infer: ")) == (1, 2)
    stored = (tmp_path / "out/runs").glob("*/step_2/settings.json")
    assert sorted(json.loads(p.read_text())["settings"]["random_seed"] for p in stored) == [1, 2]
    lead, *systems = json.loads(seeded.stdout)["systems"]
    assert lead["intervals"] == rows[0]["intervals"]
    for system, alone in zip(systems, rows[1:], strict=True):
        assert (system["name"], len(system["runs"])) == (alone["name"], 2)
        assert system["runs"][0]["rouge1"] == alone["rouge1"]


def test_a_decoding_gets_the_settings_that_no_checkpoint_stores(newsroom, tmp_path, monkeypatch):
    commands = []

    def note(self, result, name, arguments, flags):
        commands.append((name, flags))

    monkeypatch.setattr(Experiment, "_command", note)
    sweep = {"sampling_temperature": [0.5, 2]}
    system = {"paper": "demo", "settings": {"sampling": True}, "sweep": sweep}
    corpus, vocabulary = newsroom / "dev.jsonl", newsroom / "vocab.model"
    data = {"train": [corpus], "dev": corpus, "test": corpus, "vocab_path": vocabulary}
    (tmp_path / "runs").mkdir()
    grid = Grid(systems={"a": system}, baselines=())
    Experiment(grid, Options(name="", output=tmp_path, **data)).run()
    assert [name for name, _ in commands].count("train") == 1
    decodings = [flags for name, flags in commands if name == "infer"]
    drawing = [(flags.get("sampling"), flags.get("sampling_temperature")) for flags in decodings]
    assert drawing == [(True, 0.5), (True, 2)]


def test_the_training_of_a_killed_experiment_saves_and_ends(command, experiment, tmp_path):
    endless = TINY | {"max_steps": 10**6, "save_steps": 10**6, "validation_steps": 10**6}
    words = experiment({"endless": {"paper": "demo", "settings": endless | {"skip_steps": 1}}})
    process = psutil.Popen(command(*words), stderr=subprocess.DEVNULL)
    deadline, children = time.monotonic() + 300, []

    def wait_until(condition):
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def has_ended(child):
        with suppress(psutil.NoSuchProcess):
            return child.status() == psutil.STATUS_ZOMBIE
        return True

    try:
        wait_until(lambda: any(p.stat().st_size for p in tmp_path.glob("out/runs/*/metrics.jsonl")))
        children = process.children(recursive=True)
        process.kill()
        assert children
        wait_until(lambda: all(map(has_ended, children)))
    finally:
        for each in [process, *children]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()
    (metrics,) = tmp_path.glob("out/runs/*/metrics.jsonl")
    assert saved_steps(metrics.parent)


def test_a_mistake_in_any_system_is_found_before_the_first_runs(refused, experiment):
    systems = {"a": {"paper": "demo"}, "b": {"paper": "demo", "search": {"beam": 1}}}
    assert "system b: unknown setting beam" in refused(*experiment(systems))
    assert "systems.a.paper: field required" in refused(*experiment({"a": {}}))
    wide = {"a": {"paper": "demo", "search": {"n_best": 99}}}
    assert "system a: n_best 99 is over beam_size" in refused(*experiment(wide))
