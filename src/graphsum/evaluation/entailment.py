"""Natural language inference with a RoBERTa classifier."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from graphsum.checkpoints.tensor_files import read_tensor
from graphsum.data.batching import Array
from graphsum.evaluation.encoder import TextEncoder

LONGEST = 200  # ids of a premise or a claim


class Entailment:
    def __init__(self, model: str, int8: bool = False) -> None:
        self._encoder = TextEncoder(model, int8=int8)
        self._hidden, self._output = (
            [
                read_tensor(self._encoder.files[0], f"classifier.{name}.{part}")
                for part in ("weight", "bias")
            ]
            for name in ("dense", "out_proj")
        )
        labels = self._encoder.stored_config["label2id"]
        self._columns = [labels["entailment"], labels["contradiction"]]

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Array:
        """For each premise and claim: log p(entailment) and log p(contradiction)."""
        states = self._encoder([self._ids(*pair) for pair in pairs])
        first = np.reshape([tokens[0] for tokens in states], (-1, self._encoder.config.width))
        hidden = np.tanh(first @ self._hidden[0].T + self._hidden[1])
        return log_softmax(hidden @ self._output[0].T + self._output[1], axis=1)[:, self._columns]

    def _ids(self, premise: str, claim: str) -> list[int]:
        tokenizer = self._encoder.tokenizer
        first, second = (tokenizer.encode_opening(text)[:LONGEST] for text in (premise, claim))
        return [tokenizer.start_id, *first, *[tokenizer.end_id] * 2, *second, tokenizer.end_id]
