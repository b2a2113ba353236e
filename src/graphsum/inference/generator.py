"""Examples -> hypotheses, with a checkpoint's model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np
import paddle

from graphsum.data.batching import Array, readable
from graphsum.data.example import Example
from graphsum.data.prepare import passages_of
from graphsum.evaluation.evidence import SourceIndex
from graphsum.evaluation.support import Verifier, Version1Verifier
from graphsum.extractive import Passage
from graphsum.extractive.salience import SalienceModel
from graphsum.inference.revision import revised
from graphsum.inference.sizing import decoding_batch_size
from graphsum.kernels.precision import compact_memory
from graphsum.models.contract import Decoding, SentenceDecoding, SummaryModel
from graphsum.models.start import threads_in_use
from graphsum.runtime.console import log
from graphsum.runtime.errors import GraphSumError
from graphsum.runtime.memory import unless_out_of_memory
from graphsum.search import BeamSearch, Hypothesis, search_by_sentences
from graphsum.search.walks import Given, Sample, walk
from graphsum.settings.job import Settings
from graphsum.settings.search import Lengths
from graphsum.text import Tokenizer
from graphsum.text.entities import Marking
from graphsum.text.sentences import split_sentences
from graphsum.text.specifics import Specifics

T = TypeVar("T")
EMPTY = Hypothesis([], 0.0, np.zeros((0, 0), np.float32))


class Scored(NamedTuple):
    ids: list[int]
    score: float
    log_prob: float
    tokens: int  # in that sum


class _Batch(NamedTuple):
    decoding: Decoding
    sources: Sequence[Sequence[Array]]
    passages: Sequence[Sequence[Passage]]  # only for salience_reward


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
        return [next(found) if len(example.paragraphs) else EMPTY for example in examples]

    def decode(self, examples: Sequence[Example], lengths: Lengths) -> list[Hypothesis]:
        """What the search finds."""
        return self._in_batches(examples, lambda part: self._decode(examples[part], lengths))

    def n_best(self, examples: Sequence[Example], count: int) -> list[list[Hypothesis]]:
        """The best of each example's beam, revised, the best first."""

        def search(batch: _Batch, _: Sequence[int]) -> list[list[Hypothesis]]:
            return self.search.n_best(*batch, None, count)

        return self._each_revised(self._of_filled(examples, search), examples)

    def sample(
        self, examples: Sequence[Example], positions: Sequence[int], count: int
    ) -> list[list[Hypothesis]]:
        """Revised samples, the best first. The seed and an example's position decide its draws."""
        settings, search = self.settings, self.search

        def draw(batch: _Batch, indices: Sequence[int]) -> list[list[Hypothesis]]:
            starts = search.first_nodes(batch.sources, batch.passages, settings.min_out_len)
            seeds = [(settings.random_seed, positions[index]) for index in indices]
            samples = [
                [Sample(search, start, settings, [*seed, number]) for number in range(count)]
                for start, seed in zip(starts, seeds, strict=True)
            ]
            walk(batch.decoding, samples)
            return [sorted(map(Sample.hypothesis, own), key=lambda h: -h.score) for own in samples]

        return self._each_revised(self._of_filled(examples, draw), examples)

    def score(self, examples: Sequence[Example], tokens: Sequence[list[int]]) -> list[Scored]:
        """How likely the search finds each example's `tokens`. An empty cluster scores none."""
        search = self.search

        def follow(batch: _Batch, indices: Sequence[int]) -> list[Scored]:
            starts = search.first_nodes(batch.sources, batch.passages, self.settings.min_out_len)
            pairs = zip(starts, indices, strict=True)
            walks = [Given(search, start.min_length, tokens[index]) for start, index in pairs]
            walk(batch.decoding, [[one] for one in walks])
            ends = zip(walks, map(Given.hypothesis, walks), strict=True)
            return [Scored(end.ids, end.score, one.log_prob, len(one.written)) for one, end in ends]

        return [one or Scored([], 0.0, 0.0, 0) for one in self._of_filled(examples, follow)]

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

    def _each_revised(
        self, found: Sequence[list[Hypothesis] | None], examples: Sequence[Example]
    ) -> list[list[Hypothesis]]:
        return [
            [self.revise(one, example) for one in own] if own else [EMPTY]
            for own, example in zip(found, examples, strict=True)
        ]

    def _of_filled(
        self, examples: Sequence[Example], work: Callable[[_Batch, Sequence[int]], list[T]]
    ) -> list[T | None]:
        """None for an empty cluster. `work` gets the others encoded, and their indices."""
        indices = [index for index, example in enumerate(examples) if len(example.paragraphs)]
        filled = [examples[index] for index in indices]

        def of_part(part: slice) -> list[T]:
            with self._encoded(filled[part]) as batch:
                return work(batch, indices[part])

        found = dict(zip(indices, self._in_batches(filled, of_part), strict=True))
        return list(map(found.get, range(len(examples))))

    def _in_batches(self, examples: Sequence[Example], work: Callable[[slice], list[T]]) -> list[T]:
        """In one batch, unless memory runs out. `work` gets the slice of `examples` to do."""
        found: list[T] = []
        while len(found) < len(examples):
            part = slice(len(found), len(found) + (self._most_clusters or len(examples)))
            done = unless_out_of_memory(partial(work, part))
            if done is None:
                self._shrink(examples[part])
            else:
                found += done
        return found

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
        with self._encoded(examples) as (decoding, read, texts):
            if self.settings.sentence_beam_size and isinstance(decoding, SentenceDecoding):
                return search_by_sentences(self.search, decoding, read, texts, lengths)
            return self.search(decoding, read, texts, lengths)

    @contextmanager
    def _encoded(self, examples: Sequence[Example]) -> Iterator[_Batch]:
        source = self.model.read(examples).map(paddle.to_tensor)
        read = [cluster.paragraphs for cluster in readable(examples, self.settings)]
        texts = list(map(self._sentences_read, examples)) if self.settings.salience_reward else []
        with paddle.no_grad(), compact_memory(self.settings.compute_type == "int8"):
            yield _Batch(self.model.encode(source), read, texts)
