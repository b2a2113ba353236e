"""Summaries with no training: graphrank selects what matters, and BART rewrites it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from graphsum.checkpoints.pretrained import load_pretrained, weights_files, with_encoder_config
from graphsum.corpus import Cluster
from graphsum.extractive import Passage
from graphsum.inference.job import decoding_salience
from graphsum.inference.rewriting import StoryRewriter
from graphsum.runtime.errors import UserError
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve
from graphsum.settings.summarizing import DEFAULT_WORDS, Request
from graphsum.summarizer.extractive import Extractive
from graphsum.summarizer.neural import SharedNetwork, accepted, within
from graphsum.summarizer.summary import Sentence, Summary
from graphsum.text import load_tokenizer
from graphsum.text.loading import encoder_vocabulary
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
UNREAD = {"paragraph_choice", "ranker", "min_src_ntokens", "vocab_path", "rewrite_sentences"}
READ = 1.8  # words read for each word asked for
LEAST_LATIN = 0.5  # share of the letters


class Bart:
    def __init__(self, flags: Mapping[str, Any]) -> None:
        self._graphrank = Extractive("graphrank", flags.get("graph_type"))
        self._flags, settings = flags, _resolved(flags)
        note_no_effect(given(flags) & UNREAD, "bart")
        self._settings = with_encoder_config(settings)
        self._salience = decoding_salience(settings)
        self._tokenizer = load_tokenizer(encoder_vocabulary(str(settings.encoder)))
        weights_files(self._settings)  # so that a failed download shows on loading
        self._network = SharedNetwork(self._load)

    def with_search(self, search: Mapping[str, Any]) -> "Bart":
        other, settings = copy(self), _resolved({**self._flags, **search})
        other._settings = settings.model_copy(update={"model": self._settings.model})
        other._salience = decoding_salience(settings)
        return other

    def graph_type(self, cluster: Cluster) -> str:
        return self._graphrank.graph_type(cluster)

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
        budget = request.max_words or DEFAULT_WORDS
        read = round(READ * max(budget, StoryRewriter.EXCERPT_WORDS))
        selecting = Request(max_words=read, query=request.query)
        selected = self._graphrank.summarize_one(selecting, cluster)
        if selected.problem:
            return selected
        letters = list(filter(str.isalpha, selected.text))
        if sum(map(str.isascii, letters)) < LEAST_LATIN * len(letters):
            problem = "bart writes only English; use graphrank"
            return Summary(cluster.id, (), selected.documents, problem)
        share = max(budget // len(selected.sections), 1)
        sentences, sections = list[Sentence](), []
        for section, paragraphs in selected.layout():
            written = self._rewrite(list(chain(*paragraphs)), share)
            sentences += written
            sections.append(replace(section, lengths=(len(written),)))
        return replace(selected, sentences=tuple(sentences), sections=tuple(sections))

    def _rewrite(self, selected: Sequence[Sentence], budget: int) -> tuple[Sentence, ...]:
        story = [Passage(s.text, s.sources[0].document, s.sources[0].paragraph) for s in selected]
        with self._network.generator(self._settings, self._salience) as generator:
            written = list(StoryRewriter(generator, story, budget)())
        excerpts = [list(map(accepted, rewriting.drafts)) for rewriting in written]
        return joined(excerpts, budget) or within(selected, budget)


def _resolved(flags: Mapping[str, Any]) -> Settings:
    if unused := sorted(flags.keys() & {"min_out_len", "max_out_len"}):
        raise UserError(f"{unused[0]} has no effect on bart; give --max_words")
    if "model_name" in flags:
        raise UserError("model_name has no effect on bart; leave it out")
    return resolve(Settings, flags, PRESET)


def joined(excerpts: Sequence[Sequence[Sentence]], budget: int) -> tuple[Sentence, ...]:
    """Every excerpt's first sentence before any second one, while they fit; in reading order."""
    places = sorted(
        (line, excerpt)
        for excerpt, sentences in enumerate(excerpts)
        for line in range(len(sentences))
    )
    kept, said, room = [], set(), budget
    for line, excerpt in places:
        text = excerpts[excerpt][line].text
        if text not in said and count_words(text) <= room:
            kept.append((excerpt, line))
            said.add(text)
            room -= count_words(text)
    return tuple(excerpts[excerpt][line] for excerpt, line in sorted(kept)) or within(
        excerpts[0][:1], budget
    )
