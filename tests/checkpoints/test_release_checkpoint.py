"""On a tiny model that is written here in the release's format."""

import struct

import numpy as np
import pytest
from safetensors.numpy import load_file

from graphsum.checkpoints.release_names import release_name

TENSOR = "graph_decoder_layer_0_ffn_fc_0.w_0"


def write_tensor(path, tensor):
    def varint(number):
        return (
            bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)
        )

    description = b"\x08\x05" + b"".join(b"\x10" + varint(size) for size in tensor.shape)
    path.write_bytes(
        struct.pack("<IQIi", 0, 0, 0, len(description)) + description + tensor.tobytes()
    )


@pytest.fixture
def release(trained, tmp_path):
    folder = tmp_path / "step_12"
    folder.mkdir()
    for name, tensor in load_file(trained / "step_12/model.safetensors").items():
        write_tensor(folder / release_name(name), tensor)
    return folder


@pytest.fixture
def flags(tiny, release, newsroom, tmp_path):
    paths = {"test_set": newsroom / "test", "decode_path": tmp_path / "results"}
    return tiny(tmp_path / "run", init_checkpoint=release, **paths)


def test_it_decodes_like_ours(cli, flags, trained, contents, tmp_path):
    assert cli("infer", *flags, "--min_out_len=3").returncode == 0
    ours = ("--init_checkpoint", trained, "--decode_path", tmp_path / "ours")
    assert cli("infer", *flags, *ours).returncode == 0
    assert contents(tmp_path / "results") == contents(tmp_path / "ours")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda path: path.unlink(), "lacks the tensor"),
        (lambda path: path.write_bytes(b""), "cut or damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:22]), "cut or damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4]), "cut or damaged"),
        (lambda path: write_tensor(path, np.ones((64, 16), np.float32)), "of shape [64, 16], but"),
    ],
)
def test_a_wrong_tensor_is_named(refused, flags, release, damage, words):
    damage(release / TENSOR)
    message = refused("infer", *flags)
    assert TENSOR in message
    assert words in message


def test_a_vocabulary_of_another_size_is_refused(refused, flags, release):
    write_tensor(release / "generator.bias", np.ones(9998, np.float32))
    assert "was trained with 9998" in refused("infer", *flags)


def test_training_on_needs_the_training_state(refused, flags):
    assert "--init_pretraining_params" in refused("train", *flags)


def test_a_folder_of_the_releases_checkpoints_is_not_trained_into(refused, tiny, release):
    assert "holds the release's checkpoints" in refused("train", *tiny(release.parent))
