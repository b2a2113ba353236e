"""Changing any one thing that shapes shards, a run or a decoding never reuses the old result.

The settings are taken from their declarations, so one that is added later is tested too.
"""

import json
import os
import random
import shutil
import sys
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

import graphsum
from graphsum.inference import InferenceJob
from graphsum.settings.data import ParagraphSettings
from graphsum.settings.job import Settings
from graphsum.settings.search import SearchSettings
from graphsum.settings.training import TrainingSettings

EXAMPLE_MODEL = Path(__file__).parents[1] / "examples" / "learned_bias.py"
GRAPH = """
import numpy as np
from strength import STRENGTH

def graph(paragraphs):
    return np.full((len(paragraphs),) * 2, STRENGTH)
"""


def another_value(settings, name):
    """A valid value that differs from the present one, drawn from the setting's own seed."""
    value, kind = settings.flat()[name], Settings.flags()[name].annotation
    draw = random.Random(name)
    if name in ("graph_type", "compute_type"):
        return "topic" if name == "graph_type" else "int8"
    if get_origin(kind) is Literal:
        return draw.choice([other for other in get_args(kind) if other != value] or [None])
    if isinstance(value, bool):
        return not value
    if isinstance(value, float):
        return value * draw.uniform(0.6, 0.9) or draw.uniform(0.1, 0.9)
    return 2 if value is None else value - 1 if value > 2 or name == "rules_version" else value + 1


def as_keywords(words):
    return dict(word.removeprefix("--").split("=", 1) for word in words)


def edit(path, old, new):
    """With the file's size and date as they were, as `cp -p` or `rsync -t` can leave them."""
    before = path.stat()
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture(scope="module")
def saliences(newsroom, tmp_path_factory):
    folders = [tmp_path_factory.mktemp("salience") for _ in range(2)]
    for folder, split in zip(folders, ("train", "test"), strict=True):
        corpus = newsroom / f"{split}.jsonl"
        graphsum.train(model_name="salience", train_set=corpus, checkpoints=folder, threads=1)
    return folders


@pytest.fixture
def salience(saliences, tmp_path):
    """A model's folder, and a function that puts another model there."""
    folder = shutil.copytree(saliences[0], tmp_path / "salience")
    return folder, lambda: shutil.copytree(saliences[1], folder, dirs_exist_ok=True)


@pytest.fixture
def shards(newsroom, tmp_path):
    def make(output="shards", corpus=newsroom / "dev.jsonl", **flags):
        flags.setdefault("vocab_path", newsroom / "vocab.model")
        return graphsum.preprocess(corpus, tmp_path / output, **flags)

    return make


@pytest.fixture
def train(tiny, tmp_path):
    return lambda **flags: graphsum.train(
        **as_keywords(tiny(tmp_path / "run", **{"max_steps": 1, **flags}))
    )


@pytest.fixture
def custom_graph(tmp_path, monkeypatch):
    """The flags of a graph function, which imports a neighbour."""
    (tmp_path / "edited_graph.py").write_text(GRAPH)
    (tmp_path / "strength.py").write_text("STRENGTH = 0.25\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield {"graphs": "custom", "graph_function": "edited_graph:graph"}
    del sys.modules["edited_graph"], sys.modules["strength"]


READ_LATER = {"max_tgt_len", "min_nsents"}


@pytest.mark.parametrize(
    "name", sorted(ParagraphSettings.model_fields.keys() - READ_LATER - {"salience", "ranker"})
)
def test_shards_are_not_reused_under_another_setting(shards, name):
    shards()
    shards()
    value = "graphrank" if name == "paragraph_choice" else another_value(Settings(), name)
    with pytest.raises(graphsum.UserError, match="holds other data"):
        shards(**{name: value})


def test_shards_are_not_reused_for_an_edited_corpus(shards, newsroom, tmp_path):
    corpus = Path(shutil.copy(newsroom / "train.jsonl", tmp_path))
    shards(corpus=corpus)
    edit(corpus, corpus.read_text().splitlines()[-1], '{"documents": ["Another row."]}')
    with pytest.raises(graphsum.UserError, match="another corpus"):
        shards(corpus=corpus)


@pytest.mark.parametrize(
    ("file", "old", "new"), [("edited_graph.py", "2, S", "2,-S"), ("strength.py", "0.25", "0.75")]
)
def test_shards_are_not_reused_after_a_graph_function_is_edited(
    shards, custom_graph, tmp_path, file, old, new
):
    shards(**custom_graph)
    shards(**custom_graph)
    edit(tmp_path / file, old, new)
    with pytest.raises(graphsum.UserError, match="another graph_function"):
        shards(**custom_graph)


def test_shards_are_not_reused_when_the_same_code_gives_another_graph(shards, custom_graph):
    shards(**custom_graph)
    sys.modules["edited_graph"].STRENGTH = 0.75  # as if it had been read from a file of data
    with pytest.raises(graphsum.UserError, match="than these inputs now give"):
        shards(**custom_graph)


def test_shards_are_not_reused_after_the_salience_model_is_trained_again(shards, salience):
    folder, retrain = salience
    shards(paragraph_choice="salience", salience=folder)
    shards(paragraph_choice="salience", salience=folder)
    retrain()
    with pytest.raises(graphsum.UserError, match="another salience"):
        shards(paragraph_choice="salience", salience=folder)


def test_a_model_refuses_the_shards_of_another_custom_graph(shards, train, custom_graph, tmp_path):
    first = shards("first", **custom_graph)
    edit(tmp_path / "strength.py", "0.25", "0.75")
    second = shards("second", **custom_graph)
    with pytest.raises(graphsum.UserError, match="another custom graph"):
        train(train_set=first.folder, dev_set=second.folder, graph_type="custom")
    run = train(train_set=first.folder, graph_type="custom")
    InferenceJob.from_flags({"init_checkpoint": run.folder, "test_set": first.folder})
    with pytest.raises(graphsum.UserError, match="another custom graph"):
        graphsum.infer(init_checkpoint=run, test_set=second)


@pytest.mark.parametrize(
    "change",
    [{"ground_references": True}, {"max_para_num": 31}, {"max_para_len": 61}, {"num_topics": 3}],
)
def test_train_refuses_what_the_shards_have_fixed(train, change):
    with pytest.raises(graphsum.UserError, match=rf"{next(iter(change))} is set to .* made with"):
        train(**change)


def test_what_a_preset_asks_of_the_shards_is_stored_as_they_have_it(shards, train):
    data = shards(max_para_num=4, max_para_len=20).folder
    run = train(config="multinews", train_set=data, max_para_num=None, max_para_len=None)
    stored = json.loads((run.checkpoint / "settings.json").read_text())["settings"]
    assert (stored["max_para_num"], stored["max_para_len"]) == (4, 20)
    assert (stored["paragraph_rule"], stored["min_src_ntokens"]) == ("sentences", 0)


# These say how long a run is and what it records, or cannot change what it computes.
NOT_SHAPING = {
    *("epoch", "max_steps", "max_minutes", "save_steps", "keep_checkpoints", "skip_steps"),
    *("validation_steps", "max_dev_examples", "select_by", "patience", "max_pass_tokens"),
    "fit_validation_steps",
    *("model_name", "encoder", "encoder_config", "preprocess_command", "postprocess_command"),
}
MODEL = type(Settings().model).model_fields.keys() - NOT_SHAPING - Settings().inactive()
TRAINING = TrainingSettings.model_fields.keys() - NOT_SHAPING - Settings().inactive()


@pytest.mark.parametrize("name", sorted(MODEL | TRAINING | {"workers"}))
def test_a_run_is_not_reused_under_another_setting(tiny, trained, name):
    flags = as_keywords(tiny(trained, max_steps=12))
    sizes = {"hidden_size": 8, "num_attention_heads": 4}
    flags[name] = sizes.get(name) or another_value(Settings(**flags), name)
    with pytest.raises(graphsum.UserError, match=r"holds a run|is set to|has no \w+ graph"):
        graphsum.train(**flags)


def test_a_run_is_not_reused_after_its_model_is_edited(train, tmp_path):
    file = Path(shutil.copy(EXAMPLE_MODEL, tmp_path))
    run = train(model_name=f"{file}:LearnedBias")
    flags = {"init_checkpoint": run.folder, "model_name": f"{file}:LearnedBias"}
    flags["test_set"] = json.loads((run.checkpoint / "settings.json").read_text())["settings"][
        "train_set"
    ]
    before = InferenceJob.from_flags(flags).identity()
    edit(file, "return ", "return 2 * ")
    assert InferenceJob.from_flags(flags).identity() != before
    with pytest.raises(graphsum.UserError, match="another model_name"):
        train(model_name=f"{file}:LearnedBias")


def test_a_run_is_not_reused_for_other_first_weights(train, trained):
    train(init_pretraining_params=trained / "step_6")
    train(init_pretraining_params=trained / "step_6")
    with pytest.raises(graphsum.UserError, match="another init_pretraining_params"):
        train(init_pretraining_params=trained / "step_12")


def test_the_best_step_is_measured_again_on_another_dev_set(train, newsroom, tmp_path):
    flags = {"validation_steps": 1, "patience": 1}
    easy = train(dev_set=newsroom / "train", max_steps=8, **flags).metrics[-1]["dev_loss"]
    with pytest.raises(graphsum.UserError, match="another validation"):
        train(dev_set=newsroom / "test", max_steps=8, **flags)
    run = train(dev_set=newsroom / "test", max_steps=11, **flags)
    assert run.metrics[8]["dev_loss"] > easy
    assert run.checkpoint.name == "step_11"


DECODING = SearchSettings.model_fields.keys() - {"salience", "decode_batch_size"}
DECODING -= {"min_entailment"}  # only a stored checkpoint holds it
DECODING -= {"sentence_beam_size"}  # only for tan
READING = {"max_para_num", "max_para_len", "pos_win", "graph_control", "compute_type"}


@pytest.mark.parametrize("name", sorted(DECODING | READING))
def test_a_decoding_is_not_taken_up_under_another_setting(trained, saliences, name):
    flags = {"init_checkpoint": trained, "salience": str(saliences[0])}
    job = InferenceJob.from_flags(flags)
    assert InferenceJob.from_flags(flags | {"threads": 1, "limit": 3}).identity() == job.identity()
    changed = InferenceJob.from_flags(flags | {name: another_value(job.settings, name)})
    assert changed.identity() != job.identity()


def test_a_decoding_is_named_by_its_files_content(run_copy, trained, newsroom, salience):
    def identity(**flags):
        flags = {"init_checkpoint": run_copy / "step_12", "salience": str(salience[0]), **flags}
        return InferenceJob.from_flags(flags).identity()

    found = [identity(), identity(test_set=newsroom / "dev")]
    assert identity(init_checkpoint=trained) == found[0]
    salience[1]()
    found.append(identity())
    shutil.copy2(run_copy / "step_6/model.safetensors", run_copy / "step_12")
    assert len({*found, identity()}) == 4


def test_a_checkpoint_holds_its_salience_model(shards, train, salience, newsroom, tmp_path):
    folder, retrain = salience
    used = (folder / "salience.safetensors").read_bytes()
    data = shards(paragraph_choice="salience", salience=folder, max_para_num=3).folder
    retrain()
    assert (folder / "salience.safetensors").read_bytes() != used
    run = train(train_set=data, max_para_num=3, salience_reward=5)
    moved = shutil.move(run.checkpoint, tmp_path / "moved")
    for gone in (data, folder):
        shutil.rmtree(gone)
    flags = {"init_checkpoint": moved, "test_set": newsroom / "dev", "threads": 1}
    held = InferenceJob.from_flags(flags).settings.salience
    assert Path(held, "salience.safetensors").read_bytes() == used
    assert len(graphsum.infer(**flags, decode_path=tmp_path / "out").summaries) == 5
    assert graphsum.Summarizer.load(moved).summarize(["The fire broke out at night."]).documents
