"""The forms in which Transformers saves a model, and what its config.json decides."""

import json
import shutil

import numpy as np
import pytest
import safetensors.numpy

from graphsum.checkpoints.tensor_files import read_tensor, safetensors_files
from graphsum.runtime.errors import UserError

pytestmark = pytest.mark.slow


@pytest.fixture
def bart(saved_model, tmp_path):
    return shutil.copytree(saved_model("bart"), tmp_path / "model")


def edit_json(path, change):
    values = json.loads(path.read_bytes())
    change(values)
    path.write_text(json.dumps(values))


def test_shards_train_as_one_file_does(cli, fine_tuning, bart, tmp_path):
    def trained(name):
        cli("train", *fine_tuning("bart", tmp_path / name, encoder=bart, max_steps=1))
        return (tmp_path / name / "step_1/model.safetensors").read_bytes()

    whole = trained("whole")
    tensors = safetensors.numpy.load_file(bart / "model.safetensors")
    (bart / "model.safetensors").unlink()
    places = {name: f"{number % 2}.safetensors" for number, name in enumerate(tensors)}
    for shard in set(places.values()):
        own = {name: tensors[name] for name in tensors if places[name] == shard}
        safetensors.numpy.save_file(own, bart / shard)
    (bart / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    assert trained("sharded") == whole
    (bart / "1.safetensors").unlink()
    with pytest.raises(UserError, match=r"has no 1\.safetensors"):
        safetensors_files(str(bart))


@pytest.mark.parametrize("index", ["{", "[]", '{"weight_map": {"a": "../b.safetensors"}}'])
def test_a_damaged_index_is_named(tmp_path, index):
    (tmp_path / "model.safetensors.index.json").write_text(index)
    with pytest.raises(UserError, match="does not list shards"):
        safetensors_files(str(tmp_path))


def test_bfloat16_is_read_exactly(tmp_path):
    header = json.dumps(
        {
            "eight": {"dtype": "F8_E4M3", "shape": [2], "data_offsets": [0, 2]},
            "brain": {"dtype": "BF16", "shape": [2, 2], "data_offsets": [2, 10]},
        }
    ).encode()
    data = np.array([0, 0x3F80, 0xC020, 0x3E20, 0x7180], "<u2").tobytes()
    path = tmp_path / "model.safetensors"
    path.write_bytes(len(header).to_bytes(8, "little") + header + data)
    assert read_tensor(path, "brain").tolist() == [[1, -2.5], [0.15625, 2.0**100]]
    with pytest.raises(UserError, match="quantised"):
        read_tensor(path, "eight")
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(UserError, match="cut or damaged"):
        read_tensor(path, "brain")


def test_the_decoder_starts_as_the_config_says_or_as_it_was_trained(
    cli, fine_tuning, bart, tmp_path
):
    def train(start):
        edit_json(bart / "config.json", lambda own: own.update(decoder_start_token_id=start))
        return cli("train", *fine_tuning("bart", tmp_path / str(start), encoder=bart, max_steps=1))

    def summaries(start):
        output = tmp_path / "results"
        cli(
            "infer",
            "--init_checkpoint",
            tmp_path / str(start),
            "--decode_path",
            output,
            "--limit",
            2,
        )
        return (output / "test_final_preds.jsonl").read_text()

    assert [train(start).returncode for start in (None, 0)] == [0, 0]
    before = summaries(None)
    assert summaries(0) != before
    edit_json(  # as version 0.1.0 stored a config whose start it ignored
        tmp_path / "None/step_1/settings.json",
        lambda own: own["settings"]["encoder_config"].update(decoder_start_token_id=0),
    )
    assert summaries(None) == before
    assert "decoder_start_token_id 400" in train(400).stderr
