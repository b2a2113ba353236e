import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

TENSOR = "decoder.norm.weight"


@pytest.fixture
def step(run_copy):
    return run_copy / "step_12"


@pytest.fixture(params=["infer", "train"])
def message(request, refused, tiny, run_copy, tmp_path):
    """What each command says when it refuses the copy of the run."""
    flags = tiny(run_copy, max_steps=20, decode_path=tmp_path / "results")
    return lambda *more: refused(request.param, *flags, *more)


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_every_file_has_ordinary_permissions(trained, tmp_path):
    (tmp_path / "ordinary").touch()
    modes = [path.stat().st_mode for path in (trained / "step_12").iterdir()]
    assert modes == [(tmp_path / "ordinary").stat().st_mode] * 5


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({TENSOR: None}, f"lacks the tensor {TENSOR}"),
        (
            {TENSOR: np.ones(15, np.float32)},
            "shape [15], but the model needs float32 of shape [16]",
        ),
        ({TENSOR: np.ones(16, np.float16)}, "is float16"),
        ({TENSOR: np.full(16, np.nan, np.float32)}, "not finite"),
        ({"stray": np.ones(1, np.float32)}, "has a tensor stray"),
    ],
)
def test_a_wrong_tensor_is_named(message, step, changes, words):
    tensors = load_file(step / "model.safetensors") | changes
    save_file({k: v for k, v in tensors.items() if v is not None}, step / "model.safetensors")
    assert words in message()


@pytest.mark.parametrize(
    "name", ["model.safetensors", "settings.json", "progress.json", "vocab.model"]
)
def test_a_cut_file_is_named(message, step, name):
    (step / name).write_bytes((step / name).read_bytes()[:-9])
    assert str(step / name) in message()


@pytest.mark.parametrize("name", ["model.safetensors", "settings.json", "vocab.model"])
def test_a_missing_file_is_named(message, step, name):
    (step / name).unlink()
    assert str(step / name) in message()


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("settings.json", {"version": 3}, "has checkpoint format 3"),
        ("settings.json", {"version": None}, "settings.json is missing or damaged"),
        ("settings.json", {"settings": []}, "settings.json is missing or damaged"),
        ("progress.json", {"epoch": "two"}, "progress.json is missing or damaged"),
    ],
)
def test_a_newer_or_garbled_format_is_refused(message, step, name, changes, words):
    edit_json(step / name, **changes)
    assert words in message()


def test_another_architecture_is_refused(message):
    assert "dec_graph_layers is set to 2, but" in message("--dec_graph_layers=2")


def test_training_on_from_weights_alone_names_the_right_flag(refused, tiny, step, tmp_path):
    (step / "optimizer.safetensors").unlink()
    flags = tiny(tmp_path / "new", max_steps=20, init_checkpoint=step)
    assert "--init_pretraining_params" in refused("train", *flags)


def test_a_run_that_would_end_before_its_init_checkpoint_is_refused(refused, tiny, step, tmp_path):
    assert "has made 12 updates" in refused("train", *tiny(tmp_path / "new", init_checkpoint=step))


def test_a_held_out_set_that_is_gone_names_the_flag(refused, step, tmp_path):
    stored = json.loads((step / "settings.json").read_text())["settings"]
    edit_json(step / "settings.json", settings=stored | {"test_set": str(tmp_path / "gone")})
    assert "is gone; give --test_set" in refused("infer", "--init_checkpoint", step)


def zero_some_bytes(path):
    content = path.read_bytes()
    path.write_bytes(content[:-2000] + bytes(1000) + content[-1000:])


def test_zeros_among_the_weights_are_noticed(message, step):
    zero_some_bytes(step / "model.safetensors")
    assert "model.safetensors is missing, cut or damaged (its tensors do not match" in message()


def test_zeros_in_the_optimizers_state_are_noticed(refused, tiny, run_copy, step):
    zero_some_bytes(step / "optimizer.safetensors")
    assert "checksum" in refused("train", *tiny(run_copy, max_steps=20))


def test_zeros_in_a_ranker_are_noticed(cli, refused, newsroom, tmp_path):
    words = newsroom / "dev.jsonl", "--vocab_path", newsroom / "vocab.model", "--output"
    assert cli("ranker", *words, tmp_path / "ranker", "--threads=1").returncode == 0
    zero_some_bytes(tmp_path / "ranker")
    learned = "--paragraph_choice=learned", "--ranker", tmp_path / "ranker"
    assert "checksum" in refused("preprocess", *words, tmp_path / "shards", *learned)
