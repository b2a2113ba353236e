"""BERTScore (Zhang et al. 2020): F1 of greedily matched token states, without idf or rescaling."""

from collections.abc import Sequence

import numpy as np

from graphsum.corpus import Cluster
from graphsum.data.batching import Array
from graphsum.evaluation.encoder import TextEncoder
from graphsum.evaluation.splitting import unmarked
from graphsum.runtime.errors import UserError

# The layer that its authors found best for each model.
LAYERS = {
    "roberta-large": 17,
    "roberta-base": 10,
    "bert-base-uncased": 9,
    "bert-base-chinese": 8,
    "bert-base-multilingual-cased": 9,
}


class BertScore:
    name = "bertscore"

    def __init__(self, model: str, layer: int | None = None) -> None:
        layer = layer or LAYERS.get(model.rstrip("/").rpartition("/")[2])
        if layer is None:
            raise UserError(f"no best layer of {model} is known; give --bertscore_layer")
        self._encoder = TextEncoder(model, layer)
        if layer > self._encoder.config.layers:
            raise UserError(
                f"{model} has {self._encoder.config.layers} layers; lower --bertscore_layer"
            )
        self.signature = f"bertscore:{model}|layer:{layer}|idf:no|rescaled:no"

    def __call__(self, summary: str, cluster: Cluster) -> float:
        candidate, *references = self._unit_states([summary, *cluster.references])
        return 100 * max(_f1(candidate @ reference.T) for reference in references)

    def _unit_states(self, texts: Sequence[str]) -> list[Array]:
        tokenizer, room = self._encoder.tokenizer, self._encoder.config.positions - 2
        ids = [tokenizer.encode_opening(unmarked(text))[:room] for text in texts]
        states = self._encoder([[tokenizer.start_id, *text, tokenizer.end_id] for text in ids])
        return [tokens / np.linalg.norm(tokens, axis=1, keepdims=True) for tokens in states]


def _f1(cosines: Array) -> float:
    """The marks around a text can be matched, but are not scored themselves."""
    if min(cosines.shape) <= 2:
        return 0.0
    precision, recall = cosines.max(1)[1:-1].mean(), cosines.max(0)[1:-1].mean()
    return float(2 * precision * recall / (precision + recall))
