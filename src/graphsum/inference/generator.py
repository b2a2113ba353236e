"""Examples -> hypotheses, with a checkpoint's model."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
import paddle

from graphsum.data.batching import readable
from graphsum.data.example import Example
from graphsum.display.console import log
from graphsum.errors import GraphSumError
from graphsum.inference.sizing import decoding_batch_size
from graphsum.models.contract import SentenceDecoding, SummaryModel
from graphsum.recipes.settings import Settings
from graphsum.runtime.memory import unless_out_of_memory
from graphsum.search import BeamSearch, Hypothesis, search_by_sentences
from graphsum.text import Tokenizer
from graphsum.text.entities import Marking


class SummaryGenerator:
    def __init__(self, model: SummaryModel, tokenizer: Tokenizer, settings: Settings) -> None:
        """Takes the model over: its weights are rearranged for decoding."""
        model.prepare_for_decoding()
        self._model, self._settings = model, settings
        self.search = BeamSearch(settings, tokenizer)
        self._most_clusters: int | None = None  # known once memory has run out

    @cached_property
    def batch_size(self) -> int:
        """How many examples to give it at once."""
        return decoding_batch_size(self._model, self._settings)

    def __call__(self, examples: Sequence[Example]) -> list[Hypothesis]:
        """One hypothesis for each example; that of an empty cluster is empty."""
        filled = [example for example in examples if len(example.paragraphs)]
        found = map(self._unmarked, self._decode_in_parts(filled), filled)
        empty = Hypothesis([], 0.0, np.zeros((0, 0), np.float32))
        return [next(found) if len(example.paragraphs) else empty for example in examples]

    def _unmarked(self, best: Hypothesis, example: Example) -> Hypothesis:
        if not self._settings.entity_markers:
            return best
        ids, origins = Marking(self._model.tokenizer, example.texts).recovered(best.ids)
        return Hypothesis(ids, best.score, best.attention[origins])

    def _decode_in_parts(self, examples: Sequence[Example]) -> list[Hypothesis]:
        """In one part, unless memory runs out."""
        found: list[Hypothesis] = []
        while part := examples[len(found) :][: self._most_clusters]:
            decoded = unless_out_of_memory(partial(self._decode, part))
            if decoded is None:
                self._shrink(part)
            else:
                found += decoded
        return found

    def _shrink(self, failed: Sequence[Example]) -> None:
        self.search.drop_graphs()
        if len(failed) == 1:
            name = f"cluster {failed[0].id}" if failed[0].id else "one cluster"
            raise GraphSumError(
                f"{name} alone does not fit in the device's memory; lower --beam_size, "
                "--max_out_len or --max_para_len, or give --use_cuda false"
            )
        self._most_clusters = (len(failed) + 1) // 2
        log.warning(f"out of memory; going on in batches of at most {self._most_clusters} clusters")

    def _decode(self, examples: Sequence[Example]) -> list[Hypothesis]:
        source = self._model.read(examples).map(paddle.to_tensor)
        read = [cluster.paragraphs for cluster in readable(examples, self._settings)]
        with paddle.no_grad():
            decoding = self._model.encode(source)
            if self.search.settings.sentence_beam_size and isinstance(decoding, SentenceDecoding):
                return search_by_sentences(self.search, decoding, read)
            return self.search(decoding, read)
