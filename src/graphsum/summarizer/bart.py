"""Summaries with no training: graphrank selects what matters, and BART rewrites it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from itertools import chain
from typing import TYPE_CHECKING, Any

from graphsum.checkpoints.pretrained import load_pretrained, weights_files, with_encoder_config
from graphsum.corpus import Cluster
from graphsum.extractive.points import Judge
from graphsum.inference.job import decoding_salience
from graphsum.inference.rewriting import StoryRewriter
from graphsum.runtime.errors import UserError
from graphsum.settings.base import given, note_no_effect
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve
from graphsum.settings.summarizing import DEFAULT_WORDS, Request
from graphsum.summarizer.briefs import Brief, assembled, briefs_of, with_notices
from graphsum.summarizer.drafts import NOT_ENGLISH, Told, checked
from graphsum.summarizer.extractive import Extractive
from graphsum.summarizer.neural import SharedNetwork
from graphsum.summarizer.summary import Summary
from graphsum.text import load_tokenizer
from graphsum.text.languages import language_of
from graphsum.text.loading import encoder_vocabulary

if TYPE_CHECKING:
    from graphsum.evaluation.support import Verifier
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


class Bart:
    def __init__(
        self, flags: Mapping[str, Any], verifier: Callable[[], "Verifier"], judge: Judge | None
    ) -> None:
        self._graphrank = Extractive("graphrank", flags.get("graph_type"), judge=judge)
        self._flags, settings = flags, _resolved(flags)
        note_no_effect(given(flags) & UNREAD, "bart")
        self._settings = with_encoder_config(settings)
        self._salience = decoding_salience(settings)
        self._tokenizer = load_tokenizer(encoder_vocabulary(str(settings.encoder)))
        weights_files(self._settings)  # so that a failed download shows on loading
        self._network = SharedNetwork(self._load)
        self._verifier = verifier()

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
        plan = self._graphrank.plan(Request(max_words=read, query=request.query), cluster)
        if plan.blank.problem:
            return plan.blank
        briefs = briefs_of(plan, cluster, budget)
        if not any(map(_is_english, briefs)):
            problem = "bart writes only English; use graphrank"
            return Summary(cluster.id, (), plan.blank.documents, problem)
        stories, notices = zip(*map(self._tell, briefs), strict=True)
        return with_notices(assembled(plan.blank, briefs, stories), notices)

    def _tell(self, brief: Brief) -> Told:
        if not _is_english(brief):
            return Told(brief.extract(), NOT_ENGLISH)
        story = [point.passage for point in chain(*brief.part.paragraphs)]
        with self._network.generator(self._settings, self._salience) as generator:
            written = list(StoryRewriter(generator, story, brief.words or DEFAULT_WORDS)())
        return checked([rewriting.drafts for rewriting in written], brief, self._verifier)


def _is_english(brief: Brief) -> bool:
    return (
        language_of(" ".join(point.passage.text for point in chain(*brief.part.paragraphs))) == "en"
    )


def _resolved(flags: Mapping[str, Any]) -> Settings:
    if unused := sorted(flags.keys() & {"min_out_len", "max_out_len"}):
        raise UserError(f"{unused[0]} has no effect on bart; give --max_words")
    if "model_name" in flags:
        raise UserError("model_name has no effect on bart; leave it out")
    return resolve(Settings, flags, PRESET)
