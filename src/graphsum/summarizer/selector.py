"""Summaries of the sentences that a selector scores highest, composed as the default's are."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby, pairwise
from typing import TYPE_CHECKING, cast

import numpy as np

from graphsum.corpus import Cluster
from graphsum.corpus.cluster import errors_of
from graphsum.data import Example
from graphsum.data.prepare import make_example
from graphsum.extractive.centrality import centrality
from graphsum.extractive.composing import Composer
from graphsum.extractive.hits import Hits
from graphsum.extractive.passages import Passage, Vector
from graphsum.graphs import build_graph
from graphsum.runtime.errors import UserError
from graphsum.settings.summarizing import Request
from graphsum.summarizer.briefs import (
    Brief,
    Line,
    assembled,
    briefs_of,
    current,
    with_notices,
    with_strays,
    within,
)
from graphsum.summarizer.extractive import plan_of
from graphsum.summarizer.neural import UNREAD_STORY, Neural
from graphsum.summarizer.summary import Sentence, Summary
from graphsum.text.paragraphs import split_paragraphs

if TYPE_CHECKING:
    from graphsum.models.selector.network import Selector
    from graphsum.models.selector.settings import SelectorSettings

# A sentence's expected hits are multiplied by its overlap to this power; tuned on validation data.
OVERLAP = 0.5
SHORTEST = 8  # words; a shorter sentence seldom makes sense after a jump


def composed(sentences: Sequence[Passage], overlaps: Vector, budget: int) -> list[list[Passage]]:
    """As graphrank does, with the network's scores in place of centrality.

    It is lenient, as graphrank is when text is scarce: the network favours what several documents
    say, which the strict rules too often take for a repeat. The opening, the antecedents of
    pronouns and the boilerplate are handled alike.
    """
    shortest = min(SHORTEST, float(np.median([sentence.words for sentence in sentences])))
    stands_alone = [s.words >= shortest and not s.is_in_head for s in sentences]
    weight = (overlaps / overlaps.max()) ** OVERLAP * stands_alone
    composer = Composer(sentences, Hits(sentences).estimate(overlaps), weight)
    return composer.compose(budget, is_lenient=True)


class Selecting(Neural):
    """A checkpoint of graphsum-selector."""

    def summarize(
        self, clusters: Iterable[Cluster], request: Request, processes: int
    ) -> Iterator[Summary]:
        if request.query:
            raise UserError("a selector takes no query; use graphrank")
        return (self._summarize_one(cluster, request) for cluster in clusters)

    def focus(self, cluster: Cluster, summary: Summary, query: str) -> None:
        """It has no decoder whose attention could be shown."""

    @property
    def _usual_words(self) -> int:
        return cast("SelectorSettings", self._settings.model).max_out_words

    def _summarize_one(self, cluster: Cluster, request: Request) -> Summary:
        plan = with_strays(plan_of(cluster, request, self._judge), cluster)
        if plan.blank.problem:
            return plan.blank
        briefs = briefs_of(plan, cluster, request.max_words or self._usual_words)
        told = [self._paragraphs(brief, cluster) for brief in briefs]
        stories = [own or [brief.extract()] for own, brief in zip(told, briefs, strict=True)]
        summary = assembled(plan.blank, briefs, [list(chain(*story)) for story in stories])
        sections = tuple(
            replace(section, lengths=tuple(map(len, story)))
            for section, story in zip(summary.sections, stories, strict=True)
        )
        return with_notices(replace(summary, sections=sections), [UNREAD_STORY] * (not all(told)))

    def _paragraphs(self, brief: Brief, cluster: Cluster) -> list[tuple[Sentence, ...]]:
        """None, of a story that the network cannot read."""
        sentences = sorted(brief.part.story.sentences, key=lambda sentence: sentence.document)
        sentences = current(sentences, brief.plan)
        if not sentences or (overlaps := self._overlaps(sentences, cluster)) is None:
            return []
        paragraphs = composed(sentences, overlaps, brief.words or self._usual_words)
        if any(ranks := brief.plan.labels.ranks):
            paragraphs = _latest_first(chain(*paragraphs), ranks)
        told = within(brief.dated(list(map(Line.quoting, chain(*paragraphs)))), brief.words)
        bounds = pairwise(accumulate(map(len, paragraphs), initial=0))
        return [told[start:end] for start, end in bounds if start < len(told)]

    def _overlaps(self, sentences: Sequence[Passage], cluster: Cluster) -> Vector | None:
        """Of too many sentences it reads the most central; the others get its lowest score."""
        read, most = np.arange(len(sentences)), self._settings.max_para_num
        if len(read) > most:
            read = np.sort(np.argsort(-centrality(sentences), kind="stable")[:most])
        given = [sentences[index] for index in read.tolist()]
        example = self._example_of(given, cluster)
        if self._problem(example):
            return None
        with self._network.generator(self._settings, self._salience) as generator:
            of_pieces = cast("Selector", generator.model).expected_overlaps(example)
        # A long sentence is read in pieces.
        starts = np.searchsorted([sentence.document for sentence in given], example.documents)
        owners = read[starts + example.lines]
        pieces = np.bincount(owners, minlength=len(sentences))
        means = np.bincount(owners, of_pieces, len(sentences)) / pieces.clip(1)
        return np.where(pieces, means, of_pieces.min()).clip(1e-6)

    def _example_of(self, sentences: Sequence[Passage], cluster: Cluster) -> Example:
        """With each sentence as a line of its document."""
        settings, graph = self._settings, cluster.graph
        is_custom = self.graph_type(cluster) == "custom"
        kinds = {kind: "custom" if is_custom else kind for kind in settings.graph_kinds}
        if "custom" in kinds.values() and graph is not None and not callable(graph):
            paragraphs = list(map(split_paragraphs, cluster.documents))
            starts = np.cumsum([0, *map(len, paragraphs)])
            rows = [starts[sentence.document] + sentence.paragraph for sentence in sentences]
            with errors_of(cluster):
                graph = build_graph(list(chain(*paragraphs)), graph)[np.ix_(rows, rows)]
        texts = [""] * len(cluster.documents)
        for sentence in sentences:
            texts[sentence.document] += sentence.text + "\n\n"
        story = replace(cluster, documents=tuple(texts), graph=graph)
        changes = {"max_nsents": None, "paragraph_choice": "lead", "min_src_ntokens": 0}
        built = sorted(set(kinds.values()))
        example = make_example(story, self._tokenizer, settings.model_copy(update=changes), built)
        return replace(example, graphs={name: example.graphs[kind] for name, kind in kinds.items()})


def _latest_first(sentences: Iterable[Passage], ranks: Sequence[int | None]) -> list[list[Passage]]:
    """A paragraph for each document. The undated come last."""
    runs = [list(run) for _, run in groupby(sentences, lambda sentence: sentence.document)]
    return sorted(runs, key=lambda run: 1 if (rank := ranks[run[0].document]) is None else -rank)
