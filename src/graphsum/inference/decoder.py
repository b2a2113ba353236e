"""Examples -> hypotheses, with a checkpoint's model."""

from collections.abc import Sequence

import numpy as np
import paddle

from graphsum.data.example import Example
from graphsum.models import SummaryModel
from graphsum.search import BeamSearch, Hypothesis
from graphsum.settings.model import SearchSettings
from graphsum.text import Tokenizer


class Decoder:
    def __init__(self, model: SummaryModel, tokenizer: Tokenizer, settings: SearchSettings) -> None:
        """Takes the model over: it is frozen for decoding."""
        model.freeze()
        self._model = model
        self.search = BeamSearch(settings, tokenizer)

    def __call__(self, examples: Sequence[Example]) -> list[Hypothesis]:
        """One hypothesis for each example; that of an empty cluster is empty."""
        filled = [example for example in examples if len(example.paragraphs)]
        found = iter(self._decode(filled) if filled else [])
        empty = Hypothesis([], 0.0, np.zeros((0, 0), np.float32))
        return [next(found) if len(example.paragraphs) else empty for example in examples]

    def _decode(self, examples: Sequence[Example]) -> list[Hypothesis]:
        source = self._model.read(examples).map(paddle.to_tensor)
        with paddle.no_grad():
            return self.search(self._model.encode(source), len(examples))
