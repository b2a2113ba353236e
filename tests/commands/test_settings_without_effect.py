"""A flag that changes nothing is accepted, and says so. One that changes a network says so too."""

import json

import pytest

import graphsum
from graphsum.commands import main
from graphsum.settings.job import Settings
from graphsum.settings.training import OptimizerSettings


def notes(result, words):
    assert result.returncode == 0, result.stderr
    return [line for line in result.stderr.splitlines() if words in line]


@pytest.mark.parametrize(
    ("system", "name", "value"),
    [
        ("dmca", "copy_mechanism", True),
        ("tan", "copy_mechanism", True),
        ("hierarchical", "graph_encoder", False),
        ("graphsum", "graph_attention", False),
        ("graphsum", "max_src_len", 9),
        ("pointer", "num_attention_heads", 7),
    ],
)
def test_a_system_holds_and_stores_only_what_it_reads(system, name, value):
    settings = Settings(model_name=system, **{name: value})
    assert name in settings.inactive()
    assert name not in settings.recipe()


def test_a_width_need_not_suit_heads_that_the_system_lacks():
    assert Settings(model_name="pointer", hidden_size=300).model.hidden_size == 300
    with pytest.raises(ValueError, match="multiple of"):
        Settings(model_name="flat", hidden_size=300)


def test_train_names_them(cli, tiny, tmp_path):
    flags = {"graph_attention": False, "use_fast_executor": True}
    result = cli("train", *tiny(tmp_path, max_steps=1, **flags), "--metrics", "")
    assert [line.split(" has")[0] for line in notes(result, "no effect")] == [
        "use_fast_executor",
        "graph_attention",
    ]


def test_infer_accepts_the_flags_of_training_and_does_not_list_them(cli, trained, tmp_path, capsys):
    words = "infer", "--init_checkpoint", trained, "--decode_path", tmp_path
    assert notes(cli(*words), "no effect") == []
    assert notes(cli(*words, "--learning_rate", 3, "--beta1", 0.5), "no effect") == [
        "beta1, learning_rate have no effect on infer"
    ]
    with pytest.raises(SystemExit):
        main(["infer", "--help"])
    listed = capsys.readouterr().out
    assert "--beam_size" in listed
    assert not any(f"--{name}" in listed for name in OptimizerSettings.model_fields)


def test_summarize_says_that_a_checkpoint_needs_no_encoder(cli, trained, newsroom):
    result = cli("summarize", newsroom / "dev.jsonl", "--model", trained, "--encoder", "other")
    assert len(notes(result, "encoder has no effect")) == 1


def test_a_config_that_changes_the_network_says_so(cli, trained, tmp_path):
    changes = {"hidden_act": "gelu", "max_para_num": 5, "pos_win": 4.0}
    (tmp_path / "my.json").write_text(json.dumps(changes | {"beam_size": 2}))
    words = "infer", "--init_checkpoint", trained, "--decode_path", tmp_path / "out"
    said = notes(cli(*words, "--config", tmp_path / "my.json"), "what the network computes")
    assert [line.split(",")[0] for line in said] == [
        f"the configuration sets {name} to {value}" for name, value in changes.items()
    ]
    assert notes(cli(*words, "--pos_win", 2), "what the network computes") == []


def test_another_optimizer_needs_a_new_run(cli, refused, tiny, run_copy, tmp_path):
    message = refused("train", *tiny(run_copy, max_steps=13, optimizer="adamax"))
    assert "optimizer is set to adamax" in message
    assert "--init_pretraining_params" in message
    flags = tiny(tmp_path / "new", optimizer="adamax", init_pretraining_params=run_copy)
    assert cli("train", *flags).returncode == 0


def test_the_releases_checkpoint_has_adams_state_alone(refused, shared, tmp_path):
    message = refused(
        *("train", "--init_checkpoint", shared / "parity/step_400", "--optimizer", "adamax"),
        *("--train_set", shared / "data/release-shards/test", "--checkpoints", tmp_path),
    )
    assert "is for adam;" in message


def test_words_read_stop_at_max_src_len(cli, tiny, newsroom, tmp_path):
    flags = tiny(tmp_path, model_name="flat", max_src_len=20, max_para_num=30, max_steps=1)
    assert cli("train", *flags).returncode == 0
    documents = ["The fire broke out at night. " * 30, "Police closed the road. " * 30]
    summarizer = graphsum.Summarizer.load(tmp_path)
    read = [document.words_read for document in summarizer.summarize(documents).documents]
    assert all(1 <= words <= 10 for words in read)  # ten ids each, and a word has one or more
