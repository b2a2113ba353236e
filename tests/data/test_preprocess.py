import json
import multiprocessing
import random
import shutil

import numpy as np
import pytest

from graphsum.corpus import read_corpus
from graphsum.data import open_dataset
from graphsum.data.prepare import make_example
from graphsum.data.preprocess import preprocess
from graphsum.runtime import parallel
from graphsum.runtime.errors import UserError
from graphsum.settings.data import ShardSettings
from graphsum.text import load_tokenizer, train_vocabulary

WORDS = ["river", "bridge", "mayor", "voters", "storm", "school", "closed", "opened", "the"]
SETTINGS = ShardSettings(shard_size=100, n_cpus=1, max_para_num=4)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with corpus.jsonl, vocab.model and shards/."""
    folder, rng = tmp_path_factory.mktemp("made"), random.Random(0)
    texts = [" ".join(rng.choices(WORDS, k=6)).capitalize() + "." for _ in range(50)]
    rows = [{"documents": rng.sample(texts, 3), "summary": rng.choice(texts)} for _ in range(300)]
    rows[1] = {"documents": [" "], "summary": " Kept  AS it is. "}
    rows[2] = {"documents": ["\n".join(texts)]}
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    train_vocabulary(texts, folder / "vocab.model", 100)
    preprocess([folder / "corpus.jsonl"], folder / "shards", folder / "vocab.model", SETTINGS)
    return folder


@pytest.fixture
def shards(made, tmp_path):
    return shutil.copytree(made / "shards", tmp_path / "shards")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_every_row_comes_back_in_order(made):
    dataset, tokenizer = open_dataset(made / "shards"), load_tokenizer(made / "vocab.model")
    dataset.check_vocabulary(load_tokenizer(dataset.vocab_path))
    for found, cluster in zip(dataset, read_corpus([made / "corpus.jsonl"]), strict=True):
        expected = make_example(cluster, tokenizer, SETTINGS, ["similarity"])
        np.testing.assert_equal(vars(found), vars(expected) | {"lines": ()})
    assert dataset.target_lengths.tolist() == [len(example.target) for example in dataset]
    assert dataset.paragraph_counts[:3].tolist() == [3, 0, 4]
    assert dataset[1].references == [" Kept  AS it is. "]


def test_the_manifest_tells_what_became_of_every_row(made):
    outcomes = json.loads((made / "shards/manifest.json").read_bytes())["outcomes"]
    assert outcomes == {
        "whole": {"count": 298, "rows": "0,3-299"},
        "empty": {"count": 1, "rows": "1"},
        "with_empty_document": {"count": 1, "rows": "1"},
        "shortened": {"count": 1, "rows": "2"},
        "without_reference": {"count": 1, "rows": "2"},
    }


def test_the_command_on_two_processes_gives_the_same_bytes(made, tmp_path, cli):
    result = cli(
        *("preprocess", made / "corpus.jsonl", "--vocab_path", made / "vocab.model"),
        *("--output", tmp_path, "--n_cpus", 2, "--shard_size", 100, "--max_para_num", 4),
    )
    assert "300 clusters" in result.stdout
    assert contents(tmp_path) == contents(made / "shards")


def test_one_cpu_starts_no_process(monkeypatch):
    monkeypatch.setattr(multiprocessing, "get_context", None)
    assert list(parallel.parallel_map(abs, range(999), 1)) == list(range(999))


def test_workers_read_only_a_little_ahead():
    items = iter(range(100_000))
    results = parallel.parallel_map(abs, items, 2)
    assert next(results) == 0
    results.close()
    assert next(items) < 1000


def test_a_rerun_does_nothing_and_another_command_overwrites_nothing(made, shards):
    arguments = [made / "corpus.jsonl"], shards, made / "vocab.model"
    preprocess(*arguments, SETTINGS)
    with pytest.raises(UserError, match="holds other data"):
        preprocess(*arguments, ShardSettings())
    assert contents(shards) == contents(made / "shards")
    assert open_dataset(shards).fingerprint == open_dataset(made / "shards").fingerprint


def test_a_broken_line_leaves_no_output(made, tmp_path):
    corpus = tmp_path / "broken.jsonl"
    corpus.write_text((made / "corpus.jsonl").read_text() + "\n{")
    with pytest.raises(UserError, match="line 301"):
        preprocess([corpus], tmp_path / "out", made / "vocab.model", SETTINGS)
    assert list(tmp_path.iterdir()) == [corpus]


def test_both_commands_run_with_a_preset_and_two_graphs(tmp_path, cli):
    source, vocab, out = tmp_path / "a.src", tmp_path / "v.model", tmp_path / "out"
    source.write_text(f"Too short.     {' '.join(WORDS * 2)} ||||| {' '.join(WORDS[::-1] * 2)}")
    assert "fewer than the 32000" in cli("vocab", source, "--output", vocab).stderr
    flags = "--config", "wikisum", "--graphs", "topic,similarity"
    assert cli("preprocess", source, "--output", out, "--vocab_path", vocab, *flags).returncode == 0
    dataset = open_dataset(out, "topic")
    assert dataset.settings["paragraph_rule"] == "release"
    assert dataset[0].graphs["topic"].shape == (2, 2)


def test_a_missing_graph_and_another_vocabulary_are_refused(shards, tmp_path):
    with pytest.raises(UserError, match="no topic graph, only similarity"):
        open_dataset(shards, "topic")
    train_vocabulary(["Other words."], tmp_path / "other.model", 100)
    with pytest.raises(UserError, match="another vocabulary"):
        open_dataset(shards).check_vocabulary(load_tokenizer(tmp_path / "other.model"))


@pytest.mark.parametrize("name", ["shard-00001.arrow", "lengths.npy", "manifest.json"])
@pytest.mark.parametrize("damage", ["remove", "cut", "change"])
def test_a_damaged_file_is_named(shards, name, damage):
    content = bytearray((shards / name).read_bytes())
    (shards / name).unlink()
    if damage != "remove":
        content[len(content) // 2] ^= 0xFF
        (shards / name).write_bytes(content[:-9] if damage == "cut" else content)
    with pytest.raises(UserError, match=f"{name} is missing, cut or damaged"):
        list(open_dataset(shards))


def test_a_newer_format_is_refused(shards):
    (shards / "manifest.json").write_text('{"version": 99}')
    with pytest.raises(UserError, match="format version 99"):
        open_dataset(shards)
