"""Summaries with no training: graphrank picks what matters, and BART rewrites it.

The model was trained to write some 50 words about one article, and rambles when it is made to go
on. So a longer summary is written in parts, each from its own run of the picked sentences.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, compress
from typing import TYPE_CHECKING, Any

import numpy as np

from graphsum.checkpoints.pretrained import load_pretrained, weights_files, with_encoder_config
from graphsum.corpus import Cluster
from graphsum.corpus.cluster import errors_of
from graphsum.data import Example
from graphsum.evaluation.evidence import SourceIndex
from graphsum.extractive import Passage
from graphsum.extractive.outline import Outline
from graphsum.extractive.soundness import is_whole
from graphsum.runtime.errors import UserError
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve
from graphsum.settings.summarizing import DEFAULT_WORDS, Request
from graphsum.summarizer.extractive import Extractive
from graphsum.summarizer.network import SharedNetwork
from graphsum.summarizer.outlined import quoted, with_findings, with_sections
from graphsum.summarizer.summary import Sentence, Summary, documents_of
from graphsum.summarizer.system import NO_TEXT
from graphsum.summarizer.verified import sources_of
from graphsum.summarizer.written import strongest, within, written_sentences
from graphsum.text import load_tokenizer
from graphsum.text.loading import encoder_vocabulary
from graphsum.text.paragraphs import split_paragraphs
from graphsum.text.sentences import ends_sentence
from graphsum.text.words import count_words

if TYPE_CHECKING:
    from graphsum.models.contract import SummaryModel

PRESET = {
    "model_name": "graphsum-bart",
    "encoder": "facebook/bart-large-cnn",
    "close_gates": True,
    "max_para_num": 200,  # here each is a sentence
    "max_para_len": 200,
    "beam_size": 4,
    "len_penalty": 1.0,
    "block_ngram_size": 4,
    "whole_words": True,
    "whole_sentences": True,
    "source_specifics": True,
    "drop_repeats": True,
}
READ = 1.8  # words read for each word asked for
MOST_KEPT = 0.6  # of the words read; made to write more, it invents
PART_WORDS = 70  # written from one part, at most
LEAST_IDS = 1.25  # that a part must write, for each word of its share
SPARE_IDS = 40  # that it may write beyond those
PARTS_AT_ONCE = 8
MOST_ABSENT = 1  # words of content in a sentence that its sources may lack
LEAST_LATIN = 0.5  # share of the letters


class Bart:
    def __init__(self, flags: Mapping[str, Any]) -> None:
        self._picker = Extractive("graphrank", flags.get("graph_type"))
        self._flags, settings = flags, _resolved(flags)
        unread = {"paragraph_choice", "ranker", "min_src_ntokens", "vocab_path"}
        note_no_effect(given(flags) & unread, "bart")
        self._settings = with_encoder_config(settings)
        self._tokenizer = load_tokenizer(encoder_vocabulary(str(settings.encoder)))
        weights_files(self._settings)  # so that a failed download shows on loading
        self._network = SharedNetwork(self._load)

    def with_search(self, search: Mapping[str, Any]) -> "Bart":
        other, settings = copy(self), _resolved({**self._flags, **search})
        other._settings = settings.model_copy(update={"model": self._settings.model})
        return other

    def graph_type(self, cluster: Cluster) -> str:
        return self._picker.graph_type(cluster)

    def summarize(
        self, clusters: Iterable[Cluster], request: Request, processes: int
    ) -> Iterator[Summary]:
        return (self._summarize(cluster, request) for cluster in clusters)

    def _load(self) -> "SummaryModel":
        from graphsum.models.weights import blank_model

        model = blank_model(self._settings.model, self._tokenizer)
        load_pretrained(model, self._settings)
        return model

    def _summarize(self, cluster: Cluster, request: Request) -> Summary:
        paragraphs = list(map(split_paragraphs, cluster.documents))
        documents, budget = documents_of(cluster, paragraphs), request.max_words or DEFAULT_WORDS
        if not any(paragraphs):
            return Summary(cluster.id, (), documents, NO_TEXT)
        outline, blank = Outline(paragraphs), Summary(cluster.id, (), documents)
        with errors_of(cluster):
            graph = self._picker.graph(paragraphs, cluster)
        parts = outline.parts(round(READ * max(budget, PART_WORDS)), request.query, graph)
        picked = [list(chain(*part.paragraphs)) for part in parts]
        letters = [c for passage in chain(*picked) for c in passage.text if c.isalpha()]
        if sum(map(str.isascii, letters)) < LEAST_LATIN * len(letters):
            return replace(blank, problem="bart writes only English; use graphrank")
        share = max(budget // len(parts), 1)
        written = [[self._rewrite(story, share)] for story in picked]
        return with_sections(with_findings(blank, outline, request.query), parts, written)

    def _rewrite(self, picked: Sequence[Passage], budget: int) -> tuple[Sentence, ...]:
        words = min(budget, MOST_KEPT * sum(passage.words for passage in picked))
        parts = split_evenly(picked, math.ceil(words / PART_WORDS))
        written = [
            sentences
            for first in range(0, len(parts), PARTS_AT_ONCE)
            for sentences in self._write(parts[first : first + PARTS_AT_ONCE], words / len(parts))
        ]
        sources = SourceIndex(picked)
        source = " ".join(passage.text for passage in picked)
        texts = [[with_stops(sentence.text, source) for sentence in part] for part in written]
        checked = [list(borne_out(part, sources)) for part in texts]
        return joined(checked, budget) or within(list(map(quoted, picked)), budget)

    def _write(self, parts: Sequence[Sequence[Passage]], words: float) -> list[list[Sentence]]:
        examples = list(map(self._example, parts))
        shortest = min(sum(map(len, example.paragraphs)) for example in examples)
        least = min(round(LEAST_IDS * words), shortest - 1)
        lengths = {"min_out_len": least, "max_out_len": least + SPARE_IDS}
        search = self._settings.model_copy(update=lengths)
        with self._network.generator(self._settings) as generator:
            generator.search.settings = search
            found = generator(examples)
        return [
            written_sentences(best, example, self._tokenizer, search)
            for best, example in zip(found, examples, strict=True)
        ]

    def _example(self, part: Sequence[Passage]) -> Example:
        # A heading would run into the next sentence.
        texts = [passage.text + "." * (not ends_sentence(passage.text)) for passage in part]
        return Example(
            "",
            [np.array(self._tokenizer.encode(text), np.int32) for text in texts],
            {self._settings.graph_type: np.eye(len(part), dtype=np.float32)},
            texts=texts,
            documents=[passage.document for passage in part],
            lines=[passage.paragraph for passage in part],
        )


def _resolved(flags: Mapping[str, Any]) -> Settings:
    if unused := sorted(flags.keys() & {"min_out_len", "max_out_len"}):
        raise UserError(f"{unused[0]} has no effect on bart; give --max_words")
    if "model_name" in flags:
        raise UserError("model_name has no effect on bart; leave it out")
    return resolve(Settings, flags, PRESET)


def split_evenly(passages: Sequence[Passage], count: int) -> list[list[Passage]]:
    """At most `count` runs of about as many words."""
    words = np.array([max(passage.words, 1) for passage in passages])
    owners = (words.cumsum() - words / 2) * count // words.sum()
    return [list(compress(passages, owners == owner)) for owner in np.unique(owners)]


def with_stops(text: str, source: str) -> str:
    """CNN's highlights taught BART to leave out the stop of a sentence that ends in a quotation.

    A capital after the quotation begins a sentence, unless that word follows it in the source too.
    """

    def closed(end: re.Match[str]) -> str:
        goes_on = end[1] and re.search(rf'\b{end[0]}["”],? (\w+ ){{0,2}}{end[1]}', source)
        return end[0] + "." * (not goes_on)

    return re.sub(r'\b\w+(?=["”](?: ["“]?([A-Z]\w*)|$))', closed, text)


def borne_out(texts: Iterable[str], sources: SourceIndex) -> Iterator[Sentence]:
    """Those that are whole and add nothing, with the evidence that `verify` would give."""
    for text in texts:
        found = sources.evidence(text)
        adds = found.lacked or found.absent_words > MOST_ABSENT
        starts_inside = text.split()[0].islower() and not found.is_copy
        if found.sentences and is_whole(text) and not (adds or starts_inside):
            yield Sentence(text, strongest(sources_of(found)))


def joined(parts: Sequence[Sequence[Sentence]], budget: int) -> tuple[Sentence, ...]:
    """Every part's first sentence before any part's second, while they fit; in reading order."""
    places = sorted(
        (line, part) for part, sentences in enumerate(parts) for line in range(len(sentences))
    )
    kept, said, room = [], set(), budget
    for line, part in places:
        text = parts[part][line].text
        if text not in said and count_words(text) <= room:
            kept.append((part, line))
            said.add(text)
            room -= count_words(text)
    return tuple(parts[part][line] for part, line in sorted(kept)) or within(parts[0][:1], budget)
