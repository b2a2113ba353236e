"""What would fail after the work is found before it, and a failure does not cost the work."""

import pytest

from graphsum.runtime.files import locked
from graphsum.training import loop


@pytest.fixture
def unwritable(tmp_path):
    (tmp_path / "file").write_text("")
    return tmp_path / "file" / "folder"


def test_a_bad_salience_model_is_refused_before_training(refused, tiny, tmp_path):
    flags = tiny(tmp_path / "run", salience=tmp_path / "absent", salience_reward=1)
    assert "has no salience.safetensors" in refused("train", *flags)
    assert "needs --salience" in refused("train", *tiny(tmp_path / "run", salience_reward=1))


def test_what_do_test_needs_is_checked_before_training(refused, tiny, unwritable, tmp_path):
    flags = tiny(tmp_path / "run", do_test=True, decode_path=tmp_path / "out")
    assert "give --test_set" in refused("train", *flags)
    assert "does not exist" in refused("train", *flags, "--test_set", tmp_path / "absent")
    assert "cannot write" in refused("train", *flags, "--decode_path", unwritable)


@pytest.mark.parametrize("command", ["vocab", "preprocess", "ranker", "train"])
def test_an_unwritable_output_is_refused_at_once(refused, newsroom, unwritable, command):
    corpus, vocabulary = newsroom / "train.jsonl", newsroom / "vocab.model"
    words = [corpus, "--vocab_path", vocabulary, "--output", unwritable]
    if command == "train":
        words = ["--model_name", "salience", "--train_set", corpus, "--checkpoints", unwritable]
    assert "cannot write" in refused(command, *words)


def test_a_failed_validation_saves_the_updates(cli, tiny, newsroom, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("the share has gone")

    monkeypatch.setattr(loop, "mean_loss", fail)
    assert cli("train", *tiny(tmp_path, dev_set=newsroom / "dev", validation_steps=3)).returncode
    assert [path.name for path in tmp_path.glob("step_*")] == ["step_3"]


def test_a_second_decoding_in_one_folder_is_refused(refused, trained, tmp_path):
    with locked(tmp_path, AssertionError()):
        message = refused("infer", "--init_checkpoint", trained, "--decode_path", tmp_path)
    assert "another decoding is using" in message
