"""Making a network from its settings, and moving its weights in and out."""

import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
from paddle import nn

from graphsum.data.batching import Array
from graphsum.models.contract import SummaryModel
from graphsum.runtime.user_code import is_custom, user_object
from graphsum.settings.systems import ModelSettings
from graphsum.text import Tokenizer


def build_model(settings: ModelSettings, tokenizer: Tokenizer) -> SummaryModel:
    name = settings.model_name
    network = user_object(name) if is_custom(name) else pkgutil.resolve_name(settings.network)
    return network(settings, tokenizer)


@contextmanager
def blank_weights() -> Iterator[None]:
    """For weights that are about to be loaded: drawing random ones would take a second."""
    nn.initializer.set_global_initializer(nn.initializer.Constant(0.0))
    try:
        yield
    finally:
        nn.initializer.set_global_initializer(None)


def blank_model(settings: ModelSettings, tokenizer: Tokenizer) -> SummaryModel:
    with blank_weights():
        return build_model(settings, tokenizer)


def weight_shapes(model: SummaryModel) -> dict[str, tuple[int, ...]]:
    return {name: tuple(tensor.shape) for name, tensor in model.state_dict().items()}


def get_weights(model: SummaryModel) -> dict[str, Array]:
    return {name: np.array(tensor) for name, tensor in model.state_dict().items()}


def set_weights(model: SummaryModel, weights: Mapping[str, Array]) -> None:
    for name, tensor in model.state_dict().items():
        tensor.set_value(weights[name])
