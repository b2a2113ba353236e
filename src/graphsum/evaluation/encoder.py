"""A pretrained BERT, RoBERTa or DeBERTa that only reads."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import paddle

from graphsum.checkpoints.huggingface import pretrained_weights
from graphsum.checkpoints.pretrained import encoder_config
from graphsum.checkpoints.tensor_files import safetensors_files
from graphsum.data.batching import Array, Readable, packed
from graphsum.models.contract import prepare_layers
from graphsum.models.pretrained.bert import Bert
from graphsum.models.pretrained.deberta import Deberta
from graphsum.models.settings import FineTuningSettings
from graphsum.models.weights import blank_weights
from graphsum.settings.base import validated
from graphsum.settings.pretrained import DebertaConfig, PretrainedConfig
from graphsum.text.loading import encoder_vocabulary
from graphsum.text.pretrained import load_pretrained_tokenizer

AT_ONCE = 8  # texts


class TextEncoder:
    def __init__(self, name: str, layers: int | None = None, int8: bool = False) -> None:
        """`name` is a Hugging Face name or a folder. Only its first `layers` run."""
        self.stored_config = encoder_config(name)
        self.config, network = _blank_network(name, self.stored_config)
        self._network, self.files = network, safetensors_files(name)
        self.tokenizer = load_pretrained_tokenizer(encoder_vocabulary(name))
        parameters = dict(network.named_parameters("encoder.pretrained"))
        shapes = {key: tuple(tensor.shape) for key, tensor in parameters.items()}
        for key, values in pretrained_weights(self.files, self.config.family, shapes):
            parameters[key].set_value(values)
        network.layers = paddle.nn.LayerList(list(network.layers)[:layers])
        prepare_layers(network, int8)

    def __call__(self, texts: Sequence[Sequence[int]]) -> Iterator[Array]:
        """The last states of each text, [its ids, width]. The ids include the marks around it."""
        for first in range(0, len(texts), AT_ONCE):
            batch = list(map(np.array, texts[first : first + AT_ONCE]))
            source = packed([Readable(batch, np.eye(len(batch)))]).map(paddle.to_tensor)
            with paddle.no_grad():
                states = self._network(source).numpy()
            yield from np.split(states, np.cumsum([len(ids) for ids in batch[:-1]], dtype=int))


def _blank_network(name: str, stored: dict[str, Any]) -> tuple[PretrainedConfig, Bert | Deberta]:
    with blank_weights():
        if stored.get("model_type") == "deberta-v2":  # also of version 3
            config = validated(DebertaConfig, stored, f"config.json of {name}")
            return config, Deberta(config)
        chosen = {"encoder": name, "encoder_config": stored, "max_para_len": 1}
        settings = validated(FineTuningSettings, chosen)
        return settings.pretrained_config(), Bert(settings)
