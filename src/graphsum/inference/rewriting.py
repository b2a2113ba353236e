"""Summaries in three steps: select sentences, have a model rewrite them, and check its words.

A model that sees only a short excerpt has little to splice, and what it writes is easy to check.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from graphsum.data.example import Example
from graphsum.data.prepare import excerpt_example, passages_of
from graphsum.evaluation.evidence import SourceIndex
from graphsum.extractive import Passage, graphrank
from graphsum.extractive.body import body_of
from graphsum.extractive.composing import Composer
from graphsum.extractive.hits import Hits
from graphsum.extractive.soundness import is_whole
from graphsum.inference import rules_version_1
from graphsum.inference.selection import selection
from graphsum.models.selector.settings import SelectorSettings
from graphsum.runtime.parallel import chunks
from graphsum.settings.search import Lengths
from graphsum.text import Tokenizer
from graphsum.text.edits import is_faithful, only_trims
from graphsum.text.sentences import ends_sentence

if TYPE_CHECKING:
    from graphsum.inference.generator import SummaryGenerator
    from graphsum.models.selector.network import Selector
    from graphsum.search import Hypothesis

IDS_A_WORD = 1.25

Excerpt = Sequence[Passage]  # the sentences that a model reads together


class Draft(NamedTuple):
    """A sentence for a summary, and the passages that it came from, each with its weight."""

    text: str
    origins: Sequence[tuple[Passage, float]]
    is_faulty: bool = False  # it is broken, or adds content


class Rewriting(NamedTuple):
    drafts: list[Draft]
    score: float  # of the search


class Rewriter(ABC):
    """A subclass says how much its model writes, and which of that stands."""

    AT_ONCE: int  # excerpts
    SPARE_IDS: int  # that it may write beyond what is expected

    def __init__(self, generator: "SummaryGenerator") -> None:
        self._generator = generator
        self._settings, self._tokenizer = generator.settings, generator.tokenizer

    def rewrite(self, excerpts: Sequence[Excerpt]) -> Iterator[Rewriting]:
        for batch in chunks(excerpts, self.AT_ONCE):
            examples = [
                excerpt_example(each, self._tokenizer, self._settings.graph_type) for each in batch
            ]
            sizes = [sum(map(len, example.paragraphs)) for example in examples]
            found = self._generator.decode(examples, self._lengths(sizes))
            for best, example, excerpt in zip(found, examples, batch, strict=True):
                yield Rewriting(list(self._checked(best, example, excerpt)), best.score)

    @abstractmethod
    def _lengths(self, sizes: Sequence[int]) -> Lengths:
        """For a batch of excerpts of so many ids."""

    @abstractmethod
    def _checked(self, best: "Hypothesis", example: Example, excerpt: Excerpt) -> Iterator[Draft]:
        """The sentences that stand for the excerpt."""


class SentenceRewriter(Rewriter):
    """For a model that was trained on sentence_pairs. A sentence that fails stays as it was."""

    AT_ONCE = 48
    SPARE_IDS = 10
    SELECTED = 1.15  # words for each word asked for, since rewriting shortens

    def select(self, paragraphs: Sequence[Passage], words: int | None, query: str) -> list[Passage]:
        if not paragraphs:
            return []
        version, salience = self._settings.rules_version, self._generator.salience
        budget = round(self.SELECTED * (words or self._settings.max_out_len / IDS_A_WORD))
        if version == 1:
            return rules_version_1.select(paragraphs, budget, query, salience)
        body = [Passage(s, p.document, p.paragraph) for p in paragraphs for s in body_of(p.text)]
        sentences = body or paragraphs
        if query or salience is None:
            return graphrank(sentences, budget, query)
        composer = Composer(sentences, Hits(sentences).expect(salience.expectations(sentences)))
        return list(chain(*composer.compose(budget, is_lenient=True)))

    def __call__(self, selections: Sequence[Sequence[Passage]]) -> list[list[Rewriting]]:
        """Sentences of like length share a batch, whichever clusters they are from."""
        distinct = sorted(
            set(chain(*selections)), key=lambda s: (len(s.text), s.text, s.document, s.paragraph)
        )
        written = dict(zip(distinct, self.rewrite([[s] for s in distinct]), strict=True))
        return [[written[sentence] for sentence in selection] for selection in selections]

    def _lengths(self, sizes: Sequence[int]) -> Lengths:
        most = min(max(sizes) + self.SPARE_IDS, self._settings.max_tgt_len - 1)
        return Lengths(self._settings.min_out_len, most)

    def _checked(self, best: "Hypothesis", example: Example, excerpt: Excerpt) -> Iterator[Draft]:
        [source], text = excerpt, self._tokenizer.decode(best.ids).replace("<q>", " ").strip()
        yield Draft(text if self._passes(text, source.text) else source.text, [(source, 1.0)])

    def _passes(self, text: str, source: str) -> bool:
        version = self._settings.rules_version
        is_sentence = rules_version_1.is_whole(text) if version == 1 else is_whole(text)
        if not (is_faithful(text, source, version) and is_sentence):
            return False
        if only_trims(text, source, version):
            return True
        least = self._settings.min_entailment if version == 1 else 1
        return least < 1 and self._generator.verifier.entailment(source, text) >= least


class StoryRewriter(Rewriter):
    """For a model that was trained on CNN's highlights.

    It writes some 50 words about one article, and rambles when it is made to go on. So a longer
    summary is written from several excerpts.
    """

    AT_ONCE = 8
    SPARE_IDS = 40
    EXCERPT_WORDS = 70  # written from one excerpt, at most
    MOST_KEPT = 0.6  # of the words read; made to write more, it invents
    MOST_ABSENT = 1  # words of content in a sentence that its sources may lack

    def __init__(
        self, generator: "SummaryGenerator", story: Sequence[Passage], budget: int
    ) -> None:
        super().__init__(generator)
        words = min(budget, self.MOST_KEPT * sum(sentence.words for sentence in story))
        self._excerpts = split_evenly(story, math.ceil(words / self.EXCERPT_WORDS))
        self._words = words / len(self._excerpts)
        self._index, self._text = SourceIndex(story), " ".join(s.text for s in story)

    def __call__(self) -> Iterator[Rewriting]:
        return self.rewrite([list(map(_with_stop, excerpt)) for excerpt in self._excerpts])

    def _lengths(self, sizes: Sequence[int]) -> Lengths:
        least = min(round(IDS_A_WORD * self._words), min(sizes) - 1)
        return Lengths(least, least + self.SPARE_IDS)

    def _checked(self, best: "Hypothesis", example: Example, excerpt: Excerpt) -> Iterator[Draft]:
        ids = self._generator.revise(best, example).ids
        texts = (
            self._tokenizer.decode(ids[span]).strip() for span in self._tokenizer.sentences(ids)
        )
        for text in (with_stops(text, self._text) for text in texts if text):
            found = self._index.evidence(text)
            adds = found.lacked or found.absent_words > self.MOST_ABSENT
            starts_inside = text.split()[0].islower() and not found.is_copy
            yield Draft(text, found.sentences, bool(adds) or starts_inside or not is_whole(text))


def summarize_batch(
    generator: "SummaryGenerator", examples: Sequence[Example]
) -> list["Hypothesis"]:
    """What a checkpoint writes for each cluster."""
    settings, tokenizer = generator.settings, generator.tokenizer
    if isinstance(settings.model, SelectorSettings):
        return [selection(cast("Selector", generator.model), example) for example in examples]
    if not settings.rewrite_sentences:
        return generator(examples)
    rewriter = SentenceRewriter(generator)
    clusters = [passages_of(example, tokenizer, settings.max_para_num) for example in examples]
    written = rewriter([rewriter.select(paragraphs, None, "") for paragraphs in clusters])
    return [
        _as_hypothesis(own, len(cluster), tokenizer)
        for own, cluster in zip(written, clusters, strict=True)
    ]


def _as_hypothesis(
    written: Sequence[Rewriting], paragraphs: int, tokenizer: Tokenizer
) -> "Hypothesis":
    """Each id attends only to the paragraph of its sentence."""
    from graphsum.search import Hypothesis

    ids, places = list[int](), list[int]()
    for text, origins, _ in chain(*(rewriting.drafts for rewriting in written)):
        [(source, _)] = origins
        gap = [tokenizer.break_id] if ids and tokenizer.break_id >= 0 else []
        more = gap + tokenizer.encode(text)
        ids, places = ids + more, places + [source.paragraph] * len(more)
    score = float(np.mean([rewriting.score for rewriting in written])) if written else 0.0
    return Hypothesis(ids, score, np.eye(paragraphs, dtype=np.float32)[places])


def _with_stop(sentence: Passage) -> Passage:
    """Without one, a heading would run into the next sentence."""
    stop = "" if ends_sentence(sentence.text) else "."
    return Passage(sentence.text + stop, sentence.document, sentence.paragraph)


def split_evenly(passages: Sequence[Passage], count: int) -> list[list[Passage]]:
    """At most `count` excerpts of about as many words."""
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
