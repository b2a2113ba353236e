"""Natural language inference with a DeBERTa or RoBERTa classifier."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, ndtr

from graphsum.checkpoints.tensor_files import read_tensor
from graphsum.data.batching import Array
from graphsum.evaluation.encoder import TextEncoder


class Classifier(NamedTuple):
    """How a family reads a pair of texts."""

    hidden: str  # its two linear maps, as the file names them
    output: str
    activation: Callable[[Array], Array]
    separators: int  # between the texts
    premise_ids: int  # at most


CLASSIFIERS = {
    "deberta-v2": Classifier("pooler.dense", "classifier", lambda x: x * ndtr(x), 1, 309),
    "roberta": Classifier("classifier.dense", "classifier.out_proj", np.tanh, 2, 200),
}
CLAIM_IDS = 200  # at most


class Entailment:
    def __init__(self, model: str, int8: bool = False) -> None:
        self._encoder = encoder = TextEncoder(model, int8=int8)
        self._classifier = CLASSIFIERS[encoder.config.model_type]
        self._hidden, self._output = (
            [read_tensor(encoder.files[0], f"{name}.{part}") for part in ("weight", "bias")]
            for name in (self._classifier.hidden, self._classifier.output)
        )
        labels = encoder.stored_config["label2id"]
        self._columns = [labels["entailment"], labels["contradiction"]]

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Array:
        """For each premise and claim: log p(entailment) and log p(contradiction)."""
        texts = [self._ids(*pair) for pair in pairs]
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))  # less padding
        first = np.zeros((len(texts), self._encoder.config.width), np.float32)
        for index, states in zip(order, self._encoder([texts[i] for i in order]), strict=True):
            first[index] = states[0]
        hidden = self._classifier.activation(_linear(first, *self._hidden))
        return log_softmax(_linear(hidden, *self._output), axis=1)[:, self._columns]

    def _ids(self, premise: str, claim: str) -> list[int]:
        tokenizer, classifier = self._encoder.tokenizer, self._classifier
        first = tokenizer.encode_opening(premise)[: classifier.premise_ids]
        second = tokenizer.encode_opening(claim)[:CLAIM_IDS]
        between = [tokenizer.end_id] * classifier.separators
        return [tokenizer.start_id, *first, *between, *second, tokenizer.end_id]


def _linear(states: Array, weight: Array, bias: Array) -> Array:
    """Not with `@`, which wakes threads that go on spinning beside the kernels' own."""
    return np.einsum("ni,oi->no", states, weight) + bias
