"""Starting from the pretrained model that `encoder` names."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from graphsum.checkpoints.base import Shapes, check_names, checked
from graphsum.checkpoints.huggingface import pretrained_weights
from graphsum.checkpoints.tensor_files import safetensors_files
from graphsum.data.batching import Array
from graphsum.runtime.errors import UserError
from graphsum.runtime.hub import model_files
from graphsum.settings.base import validated
from graphsum.settings.job import Recipe, Settings
from graphsum.settings.pretrained import DECODER_START_KEY, Family

if TYPE_CHECKING:
    from graphsum.models.contract import SummaryModel


def encoder_config(encoder: str) -> dict[str, Any]:
    [path] = model_files(encoder, "config.json")
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise UserError(f"{path} is damaged; download it again") from None


def with_encoder_config(settings: Settings) -> Settings:
    """Checkpoints store it, and so open without the pretrained model's files."""
    config = encoder_config(str(settings.encoder))
    if (start := config.get("decoder_start_token_id")) is not None:
        config[DECODER_START_KEY] = start
    return validated(Settings, settings.flat() | {"encoder_config": config})


def weights_files(settings: Recipe) -> list[Path]:
    if _family(settings).paddlenlp:
        return model_files(str(settings.encoder), "model_state.pdparams")
    return safetensors_files(str(settings.encoder))


def load_pretrained(model: "SummaryModel", settings: Recipe) -> None:
    """Fill the pretrained part of `model`, and leave the rest as it is."""
    parameters, family = model.pretrained_parameters(), _family(settings)
    shapes = {name: tuple(tensor.shape) for name, tensor in parameters.items()}
    files = weights_files(settings)
    if family.paddlenlp:
        weights = _paddlenlp_weights(files[0], family.paddlenlp.tensor_prefix, shapes)
    else:
        weights = pretrained_weights(files, family, shapes)
    for name, values in weights:
        parameters[name].set_value(values)


def _family(settings: Recipe) -> Family:
    config = settings.model.pretrained()
    assert config, "with_encoder_config comes first"
    return config.family


def _paddlenlp_weights(path: Path, prefix: str, shapes: Shapes) -> Iterator[tuple[str, Array]]:
    """Not through `from_pretrained`, which only warns of a tensor that it could not place."""
    import paddle

    stored = paddle.load(str(path), return_numpy=True)
    if any(key.startswith(prefix) for key in stored):  # the rest is a task's head
        stored = {key[len(prefix) :]: stored[key] for key in stored if key.startswith(prefix)}
    wanted = {name.partition(".pretrained.network.")[2]: name for name in shapes}
    check_names(stored.keys(), wanted.keys(), path, "download it again")
    for key, name in wanted.items():
        yield name, checked(np.asarray(stored[key], np.float32), shapes[name], f"{key} in {path}")
