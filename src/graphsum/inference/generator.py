"""Examples -> hypotheses, with a checkpoint's model."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
import paddle

from graphsum.data.batching import readable
from graphsum.data.example import Example
from graphsum.data.prepare import passages_of
from graphsum.evaluation.evidence import SourceIndex
from graphsum.evaluation.support import Verifier, Version1Verifier
from graphsum.extractive import Passage
from graphsum.extractive.salience import SalienceModel
from graphsum.inference.revision import revised
from graphsum.inference.sizing import decoding_batch_size
from graphsum.kernels.precision import compact_memory
from graphsum.models.contract import SentenceDecoding, SummaryModel
from graphsum.models.start import threads_in_use
from graphsum.runtime.console import log
from graphsum.runtime.errors import GraphSumError
from graphsum.runtime.memory import unless_out_of_memory
from graphsum.search import BeamSearch, Hypothesis, search_by_sentences
from graphsum.settings.job import Settings
from graphsum.settings.search import Lengths
from graphsum.text import Tokenizer
from graphsum.text.entities import Marking
from graphsum.text.sentences import split_sentences
from graphsum.text.specifics import Specifics


class SummaryGenerator:
    def __init__(
        self,
        model: SummaryModel,
        tokenizer: Tokenizer,
        settings: Settings,
        salience: SalienceModel | None = None,
    ) -> None:
        """Takes the model over: its weights are rearranged for decoding."""
        model.prepare_for_decoding(int8=settings.compute_type == "int8")
        self.model, self.tokenizer = model, tokenizer
        self._most_clusters: int | None = None  # known once memory has run out
        self.search_with(settings, salience)

    def search_with(self, settings: Settings, salience: SalienceModel | None) -> None:
        """From now on. They may differ from the first settings only in the search."""
        self.settings, self.salience = settings, salience
        self.search = BeamSearch(settings, self.tokenizer, salience)
        self._batch_size: int | None = None

    @property
    def batch_size(self) -> int:
        """How many examples to give it at once."""
        self._batch_size = self._batch_size or decoding_batch_size(self.model, self.settings)
        return self._batch_size

    def __call__(self, examples: Sequence[Example]) -> list[Hypothesis]:
        """One revised hypothesis for each example; that of an empty cluster is empty."""
        filled = [example for example in examples if len(example.paragraphs)]
        found = map(self.revise, self.decode(filled, self.settings.lengths()), filled)
        empty = Hypothesis([], 0.0, np.zeros((0, 0), np.float32))
        return [next(found) if len(example.paragraphs) else empty for example in examples]

    def decode(self, examples: Sequence[Example], lengths: Lengths) -> list[Hypothesis]:
        """What the search finds. In one batch, unless memory runs out."""
        found: list[Hypothesis] = []
        while batch := examples[len(found) :][: self._most_clusters]:
            decoded = unless_out_of_memory(partial(self._decode, batch, lengths))
            if decoded is None:
                self._shrink(batch)
            else:
                found += decoded
        return found

    def revise(self, best: Hypothesis, example: Example) -> Hypothesis:
        """With names in place of their markers, and without what the writing rules drop."""
        settings, tokenizer = self.settings, self.tokenizer
        if settings.entity_markers:
            ids, origins = Marking(tokenizer, example.texts).recovered(best.ids)
            best = Hypothesis(ids, best.score, best.attention[origins])
        if not settings.revises():
            return best
        specifics = Specifics(map(tokenizer.decode, example.paragraphs), settings.rules_version)
        sources = (
            SourceIndex(self._sentences_read(example), settings.rules_version)
            if settings.min_support
            else None
        )

        def is_true(statement: str) -> bool:
            # The search writes what its rules forbid when they forbid every proposal.
            if settings.source_specifics and any(specifics.lacked(statement)):
                return False
            verdicts = self.verifier.judge(split_sentences(statement), sources) if sources else []
            return all(verdict.support >= settings.min_support for verdict in verdicts)

        return revised(best, tokenizer, settings, is_true)

    @cached_property
    def verifier(self) -> Verifier:
        """On this worker's card, and with its share of the cores."""
        settings = self.settings.model_copy(update={"threads": threads_in_use()})
        shapes_ids = settings.min_support > 0 or settings.min_entailment < 1
        is_stored = shapes_ids and settings.rules_version == 1
        return Version1Verifier(settings) if is_stored else Verifier(settings)

    def _sentences_read(self, example: Example) -> list[Passage]:
        read = passages_of(example, self.tokenizer, self.settings.max_para_num)
        return [Passage(s, p.document, p.paragraph) for p in read for s in split_sentences(p.text)]

    def _shrink(self, failed: Sequence[Example]) -> None:
        if len(failed) == 1:
            name = f"cluster {failed[0].id}" if failed[0].id else "one cluster"
            raise GraphSumError(
                f"{name} alone does not fit in the device's memory; lower --beam_size, "
                "--max_out_len or --max_para_len, or give --use_cuda false"
            )
        self._most_clusters = (len(failed) + 1) // 2
        log.warning(f"out of memory; going on in batches of at most {self._most_clusters} clusters")

    def _decode(self, examples: Sequence[Example], lengths: Lengths) -> list[Hypothesis]:
        source = self.model.read(examples).map(paddle.to_tensor)
        read = [cluster.paragraphs for cluster in readable(examples, self.settings)]
        texts = list(map(self._sentences_read, examples)) if self.settings.salience_reward else []
        with paddle.no_grad(), compact_memory(self.settings.compute_type == "int8"):
            decoding = self.model.encode(source)
            if self.settings.sentence_beam_size and isinstance(decoding, SentenceDecoding):
                return search_by_sentences(self.search, decoding, read, texts, lengths)
            return self.search(decoding, read, texts, lengths)
