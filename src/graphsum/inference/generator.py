"""Examples -> hypotheses, with a checkpoint's model."""

from collections.abc import Sequence

import numpy as np
import paddle

from graphsum.data.batching import readable
from graphsum.data.example import Example
from graphsum.models.contract import SentenceDecoding, SummaryModel
from graphsum.recipes.settings import Recipe
from graphsum.search import BeamSearch, Hypothesis, search_by_sentences
from graphsum.text import Tokenizer
from graphsum.text.entities import Marking


class SummaryGenerator:
    def __init__(self, model: SummaryModel, tokenizer: Tokenizer, settings: Recipe) -> None:
        """Takes the model over: its weights are rearranged for decoding."""
        model.prepare_for_decoding()
        self._model, self._settings = model, settings
        self.search = BeamSearch(settings, tokenizer)

    def __call__(self, examples: Sequence[Example]) -> list[Hypothesis]:
        """One hypothesis for each example; that of an empty cluster is empty."""
        filled = [example for example in examples if len(example.paragraphs)]
        found = map(self._unmarked, self._decode(filled) if filled else [], filled)
        empty = Hypothesis([], 0.0, np.zeros((0, 0), np.float32))
        return [next(found) if len(example.paragraphs) else empty for example in examples]

    def _unmarked(self, best: Hypothesis, example: Example) -> Hypothesis:
        if not self._settings.entity_markers:
            return best
        ids, origins = Marking(self._model.tokenizer, example.texts).recovered(best.ids)
        return Hypothesis(ids, best.score, best.attention[origins])

    def _decode(self, examples: Sequence[Example]) -> list[Hypothesis]:
        source = self._model.read(examples).map(paddle.to_tensor)
        read = [cluster.paragraphs for cluster in readable(examples, self._settings)]
        with paddle.no_grad():
            decoding = self._model.encode(source)
            if self.search.settings.sentence_beam_size and isinstance(decoding, SentenceDecoding):
                return search_by_sentences(self.search, decoding, read)
            return self.search(decoding, read)
