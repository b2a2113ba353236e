"""Checkpoints of the 2020 release: one Paddle 1 file for each tensor, and no settings."""

import math
import re
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from graphsum.checkpoints.base import Checkpoint, Shapes, checked
from graphsum.checkpoints.release_names import release_name
from graphsum.data.batching import Array
from graphsum.runtime.errors import UserError
from graphsum.runtime.failed_downloads import refuse_failed_download
from graphsum.runtime.identity import identity
from graphsum.text import Tokenizer

_HEADER = struct.Struct("<IQIi")  # version, LoD levels, version, size of the description
_TYPES = {3: "<i8", 5: "<f4"}
_ADAM_ENDINGS = {
    "moment1": "_moment1_0",
    "moment2": "_moment2_0",
    "beta1_pow": "_beta1_pow_acc_0",
    "beta2_pow": "_beta2_pow_acc_0",
}
_COUNTER = "@LR_DECAY_COUNTER@"
_AGAIN = "unpack the checkpoint again"


def is_release_checkpoint(folder: Path) -> bool:
    return any(folder.glob("*_fc.w_0"))


def _is_weight(path: Path) -> bool:
    return path.is_file() and not path.name.endswith(tuple(_ADAM_ENDINGS.values()))


def read_tensor(path: Path) -> Array:
    if not path.is_file():
        raise UserError(f"{path.parent} lacks the tensor {path.name}; {_AGAIN}")
    content = path.read_bytes()
    try:
        *zeros, size = _HEADER.unpack_from(content)
        # The description is a protobuf message of varints: tag, type, then tag, dimension, …
        dtype, *shape = list(_varints(content[_HEADER.size : _HEADER.size + size]))[1::2]
        values = np.frombuffer(content, _TYPES[dtype], offset=_HEADER.size + size)
        if not any(zeros) and len(values) == math.prod(shape):
            return values.reshape(shape)
    except (struct.error, ValueError, KeyError):
        pass
    refuse_failed_download(path)
    raise UserError(f"the tensor {path} is cut or damaged; {_AGAIN}")


def _varints(message: bytes) -> Iterator[int]:
    value = shift = 0
    for byte in message:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield value
            value = shift = 0


class ReleaseCheckpoint(Checkpoint):
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.vocab_path = None
        self._vocabulary_size = self._size("generator.bias")
        self.settings = {
            "model_name": "graphsum",
            "hidden_size": self._size("post_encoder_layer_norm_scale"),
            "num_attention_heads": self._size("graph_encoder_pooling_key_fc.b_0"),
            "max_position_embeddings": self._size("dec_word_pos_embedding"),
            "enc_word_layers": self._layers("transformer_encoder"),
            "enc_graph_layers": self._layers("graph_encoder"),
            "dec_graph_layers": self._layers("graph_decoder"),
            "weight_sharing": not any(folder.glob("generator.w*")),
            "graph_decoder": True,
            "copy_mechanism": False,
            "paragraph_rule": "release",
            "min_src_ntokens": 10,
            "optimizer": "adam",
        }

    def identity(self) -> str:
        return identity([path for path in sorted(self.folder.iterdir()) if _is_weight(path)])

    def weights(self, shapes: Shapes) -> dict[str, Array]:
        return {name: self._read(release_name(name), shape) for name, shape in shapes.items()}

    def optimizer_state(self, shapes: Shapes) -> dict[str, Array]:
        state = {}
        for name, shape in shapes.items():
            parameter, _, slot = name.rpartition(".")
            state[name] = self._read(release_name(parameter) + _ADAM_ENDINGS[slot], shape)
        return state

    def updates_done(self) -> int:
        if not (self.folder / _COUNTER).exists():
            raise UserError(
                f"{self.folder} has no training state ({_COUNTER}); "
                "give it as --init_pretraining_params to start from its weights"
            )
        counter = read_tensor(self.folder / _COUNTER)
        if counter.size != 1:
            raise UserError(f"the tensor {self.folder / _COUNTER} is not one number; {_AGAIN}")
        return int(counter.item())

    def check_vocabulary(self, tokenizer: Tokenizer) -> None:
        if tokenizer.size != self._vocabulary_size:
            raise UserError(
                f"the vocabulary has {tokenizer.size} pieces, but {self.folder} was trained with "
                f"{self._vocabulary_size}; give its own as --vocab_path"
            )

    def _read(self, name: str, shape: tuple[int, ...]) -> Array:
        return checked(read_tensor(self.folder / name), shape, f"the tensor {self.folder / name}")

    def _size(self, name: str) -> int:
        return len(np.atleast_1d(read_tensor(self.folder / name)))

    def _layers(self, stack: str) -> int:
        found = (re.match(rf"{stack}_layer_(\d+)_", path.name) for path in self.folder.iterdir())
        return max((int(match[1]) + 1 for match in found if match), default=0)
