"""A corpus that is preprocessed in parts, and trained on as several folders."""

import json
import random

import pytest

import graphsum
from graphsum.checkpoints import open_checkpoint
from graphsum.data import open_dataset
from graphsum.data import preprocess as preprocessing
from graphsum.data.dataset import open_training_set
from graphsum.runtime.errors import UserError
from graphsum.text import train_vocabulary


def rows_of(newsroom):
    return list(map(json.loads, (newsroom / "train.jsonl").read_text().splitlines()))


def plain(example):
    arrays = [*example.paragraphs, example.target, *example.graphs.values()]
    texts = example.id, example.texts, example.documents, example.references
    return texts, [array.tolist() for array in arrays]


@pytest.fixture(scope="module")
def make(newsroom):
    def run(output, part=None, corpus=newsroom / "train.jsonl", **flags):
        flags = {"vocab_path": newsroom / "vocab.model", "n_cpus": 1, **flags}
        return graphsum.preprocess(corpus, output, part=part, **flags).folder

    return run


@pytest.fixture(scope="module")
def thirds(make, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    return [make(folder / f"part-{number}", f"{number}/3") for number in (1, 2, 3)]


@pytest.mark.parametrize("seed", range(12))
def test_parts_give_the_examples_of_one_preprocess(make, newsroom, tmp_path, seed):
    draw = random.Random(seed)
    rows = draw.choices(rows_of(newsroom), k=draw.randint(2, 14))
    for position, row in enumerate(rows):
        changes = [{}, {"id": f"own-{position}"}, {"documents": [" "]}, {"summary": None}]
        rows[position] = row | {"id": None} | draw.choice(changes)
    cut, files = draw.randrange(1, len(rows)), [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    for file, held in zip(files, (rows[:cut], rows[cut:]), strict=True):
        file.write_text("\n".join(map(json.dumps, held)))
    limit = draw.choice([None, draw.randint(1, len(rows))])
    count = draw.randint(1, min(5, limit or len(rows)))

    def made(name, part=None):
        corpus = files if seed % 3 else iter(rows)
        return make(tmp_path / name, part, corpus, limit=limit, shard_size=draw.randint(1, 4))

    whole = open_dataset(made("whole"))
    parts = [made(f"part-{number}", f"{number}/{count}") for number in range(1, count + 1)]
    sizes = [len(open_dataset(part)) for part in parts]
    assert max(sizes) - min(sizes) <= 1
    joined = open_training_set(draw.sample(parts, count))
    assert list(map(plain, joined)) == list(map(plain, whole))
    assert joined.target_lengths.tolist() == whole.target_lengths.tolist()
    assert joined.paragraph_counts.tolist() == whole.paragraph_counts.tolist()


def test_an_interrupted_part_is_made_again_and_a_finished_one_is_kept(
    cli, refused, newsroom, thirds, contents, tmp_path, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    words = "preprocess", newsroom / "train.jsonl", "--vocab_path", newsroom / "vocab.model"
    words += "--n_cpus", 1, "--output", tmp_path / "part"
    with monkeypatch.context() as patch:
        patch.setattr(preprocessing, "write_attachments", interrupt)
        assert cli(*words, "--part", "2/3").returncode == 130
    assert not list(tmp_path.iterdir())
    assert "7 clusters" in cli(*words, "--part", "2/3").stdout
    assert contents(tmp_path / "part") == contents(thirds[1])
    assert "up to date" in cli(*words, "--part", "2/3").stderr
    for other in (["--part", "1/3"], ["--part", "2/4"], []):
        assert "another part" in refused(*words, *other)


@pytest.mark.parametrize("part", ["0/3", "4/3", "2", "a/b", "1/0", "1/23"])
def test_an_impossible_part_is_refused(make, tmp_path, part):
    with pytest.raises(UserError, match=f"^part .*{part}"):
        make(tmp_path / "part", part)
    assert not list(tmp_path.iterdir())


def test_folders_that_do_not_belong_together_are_refused_by_name(
    make, refused, tiny, thirds, newsroom, tmp_path
):
    def refusal(*folders):
        return refused("train", *tiny(tmp_path / "run", train_set=None), "--train_set", *folders)

    one, two, three = thirds
    assert f"{one} is part 1/3 of a corpus, and no folder holds its 2/3;" in refusal(three, one)
    assert "its 1/3, 3/3;" in refusal(two)
    copy = make(tmp_path / "copy", "2/3")
    assert f"{two} and {copy} both hold part 2/3" in refusal(*thirds, copy)
    assert "both hold the same corpus" in refusal(newsroom / "dev", newsroom / "dev")
    half = make(tmp_path / "half", "2/2")
    assert f"{half} is part 2/2 of the same corpus" in refusal(one, half, three)
    assert "only one division" in refusal(*thirds, newsroom / "train")
    edited = make(tmp_path / "edited", "2/3", rows_of(newsroom)[1:])
    assert "no folder holds its 2/3" in refusal(one, edited, three)
    short = make(tmp_path / "short", "2/3", max_para_num=2)
    assert f"{short} was made with another max_para_num than {one}" in refusal(one, short, three)
    train_vocabulary([row["summary"] for row in rows_of(newsroom)], tmp_path / "other.model", 80)
    foreign = make(tmp_path / "foreign", "2/3", vocab_path=tmp_path / "other.model")
    assert f"{foreign} was made with another vocabulary" in refusal(one, foreign, three)
    bare = make(tmp_path / "bare", "2/3", graphs="discourse")
    assert f"{bare} has no similarity graph" in refusal(one, bare, three)


def test_every_graph_that_a_model_reads_is_stored_and_read(make, tmp_path):
    kinds = "similarity,discourse"
    halves = [make(tmp_path / str(k), f"{k}/2", graph_type=kinds, limit=2) for k in (1, 2)]
    read = [list(example.graphs) for example in open_training_set(halves, kinds)]
    assert read == [["similarity", "discourse"]] * 2


def test_different_corpora_follow_one_another(thirds, newsroom):
    joined = open_training_set([thirds[2], newsroom / "dev", *thirds[:2]])
    apart = [*open_dataset(newsroom / "train"), *open_dataset(newsroom / "dev")]
    assert list(map(plain, joined)) == list(map(plain, apart))


def test_a_resumed_run_on_parts_gives_the_weights_of_one_on_the_whole(
    cli, refused, tiny, thirds, newsroom, tmp_path, monkeypatch
):
    run, whole = tmp_path / "run", tmp_path / "whole"
    monkeypatch.chdir(thirds[0].parent)
    flags = tiny(run, train_set=None, max_steps=2)
    assert cli("train", "--train_set", "part-1", "part-2", "part-3", *flags).returncode == 0
    assert open_checkpoint(run).settings["train_set"] == list(map(str, thirds))
    monkeypatch.chdir(tmp_path)
    flags = tiny(run, train_set=None)
    assert "on other data" in refused("train", *flags, "--train_set", *thirds, newsroom / "dev")
    assert "resuming" in cli("train", *flags, "--train_set", *thirds[::-1]).stderr
    assert cli("train", *tiny(whole)).returncode == 0
    got, want = (folder / "step_4/model.safetensors" for folder in (run, whole))
    assert got.read_bytes() == want.read_bytes()
    assert cli("infer", "--init_checkpoint", run, "--test_set", thirds[0]).returncode == 0


@pytest.mark.slow
def test_workers_take_several_folders_from_python(tiny, thirds, tmp_path):
    flags = dict(word[2:].split("=", 1) for word in tiny(tmp_path / "run", max_steps=1))
    run = graphsum.train(**flags | {"train_set": thirds, "workers": 2})
    assert open_checkpoint(run.folder).settings["train_set"] == list(map(str, thirds))
