"""Examples -> hypotheses, with a checkpoint's model."""

from collections.abc import Sequence

import numpy as np
import paddle

from graphsum.data.batching import batch_sources
from graphsum.data.example import Example
from graphsum.models import SummaryModel
from graphsum.search import BeamSearch, Hypothesis
from graphsum.settings.combined import Recipe
from graphsum.text import Tokenizer


class Decoder:
    def __init__(self, model: SummaryModel, tokenizer: Tokenizer, settings: Recipe) -> None:
        """Takes the model over: it is frozen for decoding."""
        model.freeze()
        self._model, self._settings = model, settings
        self._search = BeamSearch(settings, tokenizer)

    def __call__(self, examples: Sequence[Example]) -> list[Hypothesis]:
        """One hypothesis for each example; that of an empty cluster is empty."""
        filled = [example for example in examples if len(example.paragraphs)]
        found = iter(self._decode(filled) if filled else [])
        empty = Hypothesis([], 0.0, np.zeros((0, 0), np.float32))
        return [next(found) if len(example.paragraphs) else empty for example in examples]

    def _decode(self, examples: Sequence[Example]) -> list[Hypothesis]:
        source = batch_sources(examples, self._settings).map(paddle.to_tensor)
        with paddle.no_grad():
            return self._search(self._model.encode(source), len(examples))
