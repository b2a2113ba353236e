"""Examples -> hypotheses, with a checkpoint's model."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, count

import numpy as np
import paddle

from graphsum.data.batching import readable
from graphsum.data.example import Example
from graphsum.evaluation.evidence import SourceIndex
from graphsum.evaluation.support import Verifier
from graphsum.extractive import Passage
from graphsum.inference.revision import revised
from graphsum.inference.rewriting import alone, joined, planned
from graphsum.inference.sizing import decoding_batch_size
from graphsum.kernels.precision import compact_memory
from graphsum.models.contract import SentenceDecoding, SummaryModel
from graphsum.models.start import threads_in_use
from graphsum.runtime.console import log
from graphsum.runtime.errors import GraphSumError
from graphsum.runtime.memory import unless_out_of_memory
from graphsum.runtime.parallel import chunks
from graphsum.search import BeamSearch, Hypothesis, search_by_sentences
from graphsum.settings.job import Settings
from graphsum.text import Tokenizer
from graphsum.text.edits import only_trims
from graphsum.text.entities import Marking
from graphsum.text.sentences import split_sentences
from graphsum.text.specifics import Specifics

SENTENCES_AT_ONCE = 48
SPARE_IDS = 10  # that a rewriting may have beyond its source's


class SummaryGenerator:
    def __init__(self, model: SummaryModel, tokenizer: Tokenizer, settings: Settings) -> None:
        """Takes the model over: its weights are rearranged for decoding."""
        model.prepare_for_decoding(int8=settings.compute_type == "int8")
        self.model, self._settings = model, settings
        self.search = BeamSearch(settings, tokenizer)
        self._batch_size: int | None = None
        self._most_clusters: int | None = None  # known once memory has run out

    def search_with(self, settings: Settings) -> None:
        """From now on. They may differ from the first ones only in the search."""
        if settings != self._settings:
            self._settings, self.search = settings, BeamSearch(settings, self.model.tokenizer)
            self._batch_size = None

    @property
    def batch_size(self) -> int:
        """How many examples to give it at once."""
        self._batch_size = self._batch_size or decoding_batch_size(self.model, self._settings)
        return self._batch_size

    def __call__(
        self, examples: Sequence[Example], words: int | None = None, query: str = ""
    ) -> list[Hypothesis]:
        """One hypothesis for each example; that of an empty cluster is empty.

        `words` and `query` guide the choice of sentences, for a model that rewrites them.
        """
        filled = [example for example in examples if len(example.paragraphs)]
        if self._settings.rewrite_sentences:
            found = self._rewritten(filled, words, query)
        else:
            found = map(self._finished, self._decode_in_parts(filled), filled)
        empty = Hypothesis([], 0.0, np.zeros((0, 0), np.float32))
        return [next(found) if len(example.paragraphs) else empty for example in examples]

    def _rewritten(
        self, examples: Sequence[Example], words: int | None, query: str
    ) -> Iterator[Hypothesis]:
        settings, tokenizer = self._settings, self.model.tokenizer
        plans = [planned(example, settings, words, query) for example in examples]
        written: dict[Passage, Hypothesis] = {}
        for batch in chunks(sorted(set(chain(*plans)), key=_by_length), SENTENCES_AT_ONCE):
            singles = [alone(sentence, tokenizer, settings) for sentence in batch]
            longest = max(len(single.paragraphs[0]) for single in singles) + SPARE_IDS
            longest = min(longest, settings.max_tgt_len - 1)
            self.search.settings = settings.model_copy(update={"max_out_len": longest})
            written |= dict(zip(batch, self._decode_in_parts(singles), strict=True))
        for plan, example in zip(plans, examples, strict=True):
            found, count = [written[sentence] for sentence in plan], len(example.paragraphs)
            yield joined(plan, found, count, tokenizer, self._is_true_to)

    def _is_true_to(self, rewriting: str, source: str) -> bool:
        if only_trims(rewriting, source):
            return True
        least = self._settings.min_entailment
        return least < 1 and self._verifier.entailment(source, rewriting) >= least

    def _finished(self, best: Hypothesis, example: Example) -> Hypothesis:
        settings, tokenizer = self._settings, self.model.tokenizer
        if settings.entity_markers:
            ids, origins = Marking(tokenizer, example.texts).recovered(best.ids)
            best = Hypothesis(ids, best.score, best.attention[origins])
        if not settings.revises():
            return best
        specifics = Specifics(map(tokenizer.decode, example.paragraphs))
        sources = SourceIndex(self._sentences_read(example)) if settings.min_support else None

        def is_true(statement: str) -> bool:
            # The search writes what its rules forbid when they forbid every proposal.
            if settings.source_specifics and any(specifics.lacked(statement)):
                return False
            verdicts = self._verifier.judge(split_sentences(statement), sources) if sources else []
            return all(verdict.support >= settings.min_support for verdict in verdicts)

        return revised(best, tokenizer, settings, is_true)

    @cached_property
    def _verifier(self) -> Verifier:
        """On this worker's card, and with its share of the cores."""
        return Verifier(self._settings.model_copy(update={"threads": threads_in_use()}))

    def _sentences_read(self, example: Example) -> list[Passage]:
        """The release's data may lack the texts, and never says where a document ends."""
        texts = example.texts or list(map(self.model.tokenizer.decode, example.paragraphs))
        documents = example.documents or [0] * len(texts)
        read = sorted(zip(documents[: self._settings.max_para_num], count(), texts))
        return [
            Passage(s, document, at) for document, at, text in read for s in split_sentences(text)
        ]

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
        if len(failed) == 1:
            name = f"cluster {failed[0].id}" if failed[0].id else "one cluster"
            raise GraphSumError(
                f"{name} alone does not fit in the device's memory; lower --beam_size, "
                "--max_out_len or --max_para_len, or give --use_cuda false"
            )
        self._most_clusters = (len(failed) + 1) // 2
        log.warning(f"out of memory; going on in batches of at most {self._most_clusters} clusters")

    def _decode(self, examples: Sequence[Example]) -> list[Hypothesis]:
        source = self.model.read(examples).map(paddle.to_tensor)
        read = [cluster.paragraphs for cluster in readable(examples, self._settings)]
        texts = list(map(self._sentences_read, examples)) if self._settings.salience_reward else []
        with paddle.no_grad(), compact_memory(self._settings.compute_type == "int8"):
            decoding = self.model.encode(source)
            if self.search.settings.sentence_beam_size and isinstance(decoding, SentenceDecoding):
                return search_by_sentences(self.search, decoding, read, texts)
            return self.search(decoding, read, texts)


def _by_length(sentence: Passage) -> tuple[int, str, int, int]:
    return len(sentence.text), sentence.text, sentence.document, sentence.paragraph
