"""One story to its points: the answer to a query, or the latest state, or what all agree on."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray

from graphsum.extractive.antecedents import Antecedents
from graphsum.extractive.centrality import centrality
from graphsum.extractive.documents import with_stop
from graphsum.extractive.graphrank import graphrank_paragraphs
from graphsum.extractive.links import Judge, Links
from graphsum.extractive.passages import Passage, Vector
from graphsum.extractive.points import Labels, Point
from graphsum.extractive.queries import Query
from graphsum.extractive.soundness import is_reporting, soundness
from graphsum.extractive.timeline import Timeline
from graphsum.text.cues import opens_with_pronoun
from graphsum.text.words import count_words

# Set by reading.
STATE = 0.03  # share of the best score under which a sentence is padding
MAIN = 0.25  # and above which it is told before any side matter
BREVITY = 0.2  # a score is divided by the words to this power
RUN_IN = 2  # words of a sentence that only heads the next: `Root cause.`
LONGEST_CHAIN = 3  # a sentence, with those before it that it leans on


class Teller:
    def __init__(self, sentences: Sequence[Passage], labels: Labels, judge: Judge | None) -> None:
        self._sentences, self._labels = sentences, labels
        self.links = Links(sentences, labels.ranks, judge)
        own = set(self.links.ranks) - {None}
        self.timeline = Timeline(self.links) if len(own) > 1 and not self.links.is_opinion else None
        documents = sorted({sentence.document for sentence in sentences})
        self._titles = " ".join(labels.records[document].title for document in documents)

    def found(self, query: Query) -> float:
        return query.found(self.links.gists, self._titles, bool(self.timeline))

    def tell(
        self, budget: int, query: Query | None, graph: NDArray[np.float32] | None
    ) -> list[list[Point]]:
        """Paragraphs, never none. One ends where a label would seem to cover another document."""
        paragraphs: list[list[Point]] = []
        for points in self._paragraphs(budget, query, graph):
            paragraphs.append([])
            named = None
            for point in points:
                if named not in (None, point.passage.document) and not point.label:
                    paragraphs.append([])
                    named = None
                paragraphs[-1].append(point)
                named = point.passage.document if point.label else named
        return paragraphs

    def _paragraphs(
        self, budget: int, query: Query | None, graph: NDArray[np.float32] | None
    ) -> list[list[Point]]:
        if query:
            weight = self._usable * np.sqrt(self._soundness.clip(0.3))
            if answers := query.answers(self.links.gists, self._titles, self.timeline, weight):
                return self._answer(answers, budget, query.is_brief)
        if self.timeline:
            return self._latest_state(self.timeline, budget)
        if self.links.is_opinion and graph is None:
            return self._themes(budget)
        return self._consensus(budget, graph)

    def _answer(self, wanted: Sequence[int], budget: int, is_brief: bool) -> list[list[Point]]:
        groups = self._fitting(wanted, budget)
        if is_brief and sum(map(len, groups)) > 2:  # a second guess is not worth its context
            groups = groups[:1]
        return [self._points(chain(*groups)) or self._shortened(wanted[0], budget)]

    def _latest_state(self, timeline: Timeline, budget: int) -> list[list[Point]]:
        """A paragraph for each document, the latest first. A side matter gets a sentence, last."""
        words = np.array([max(sentence.words, 8) for sentence in self._sentences])
        scores = (
            timeline.scores() * self._usable * self._soundness.clip(0.1) ** 0.5 / words**BREVITY
        )
        asides, documents = timeline.asides(), [sentence.document for sentence in self._sentences]
        ranked = _best_first(scores, STATE)
        wanted = [index for index in ranked if documents[index] not in asides]
        newest = sorted(wanted, key=self._age)[:1]
        main = [index for index in wanted if scores[index] > MAIN * scores.max()]
        notes = {documents[i]: i for i in reversed(ranked) if documents[i] in asides}
        wanted = [*newest, *main, *notes.values(), *wanted]
        chosen = sorted(
            chain(*self._fitting(wanted, budget, by_document=True)),
            key=lambda index: (documents[index] in asides, self._age(index), index),
        )
        paragraphs = [self._points(run) for _, run in groupby(chosen, documents.__getitem__)]
        return paragraphs or [self._shortened(wanted[0] if wanted else 0, budget)]

    def _themes(self, budget: int) -> list[list[Point]]:
        """Of reviews: the points that most documents make come first."""
        rank = centrality(self._sentences)
        echoes = np.array([len(self.links.echoes(index)) for index in range(len(rank))])
        judges = np.array([gist.is_verdict for gist in self.links.gists])
        scores = (rank / rank.max() + echoes + judges) * self._usable * self._soundness.clip(0.1)
        groups = self._fitting(_best_first(scores, MAIN), budget)
        shared = [group for group in groups if echoes[group].any()]
        own = sorted(chain(*(group for group in groups if not echoes[group].any())))
        paragraphs = list(filter(None, map(self._points, (chain(*shared), own))))
        return paragraphs or [self._shortened(int(scores.argmax()), budget)]

    def _consensus(self, budget: int, graph: NDArray[np.float32] | None) -> list[list[Point]]:
        """graphrank's choice, made anew if a dispute needs room for its other side."""
        priced = [
            replace(sentence, label=label + sentence.label)
            if (label := self._label(i))
            else sentence
            for i, sentence in enumerate(self._sentences)
        ]
        weight = np.array([not sentence.is_in_head for sentence in priced], float)
        places, room = {id(sentence): index for index, sentence in enumerate(priced)}, budget
        for _ in range(2):
            composed = graphrank_paragraphs(priced, max(room, 1), graph=graph, weight=weight)
            chosen = [[places[id(s)] for s in each if id(s) in places] for each in composed]
            whole = chain(*self._with_other_sides(chosen, sys.maxsize))
            owed = sum(map(self._cost, set(whole).difference(*chosen)))
            if not 0 < owed < budget / 2:
                break
            room = budget - owed
        if paragraphs := list(filter(None, self._with_other_sides(chosen, budget))):
            return list(map(self._points, paragraphs))
        first = composed[0][0]
        if any(chosen):  # the opening and its other side do not fit together
            ranked = _best_first(centrality(self._sentences) * self._usable, 0)
            if groups := self._fitting(ranked, budget):
                return [self._points(chain(*groups))]
        return [[Point(first, first.label, self._labels.as_of(first.document))]]

    def _with_other_sides(self, chosen: list[list[int]], room: int) -> Iterator[list[int]]:
        """Each comes before the next sentence that does not lean on the last."""
        told, planned = set[int](), set(chain(*chosen))
        for paragraph in chosen:
            result, owed = list[int](), list[int]()
            for index in (index for index in paragraph if index not in told):
                answers = self.links.answers_to(index)
                known = [other for other in answers if other in told or other in planned]
                others = [other for other in (known or answers)[:1] if other not in told]
                if (room := room - sum(map(self._cost, [index, *others]))) < 0:
                    break
                if owed and not self._antecedents.on_previous(index):
                    result, owed = result + owed, []
                result.append(index)
                owed += others
                told.update([index, *others])
            yield result + owed

    def _fitting(
        self, wanted: Iterable[int], budget: int, by_document: bool = False
    ) -> list[list[int]]:
        """Those that fit and say something new, each with the sentences that must go with it.

        `by_document` if each document's sentences will be told together, under one label.
        """
        groups, said, texts, labels = [], set[int](), set[str](), dict[int, int]()
        for index in wanted:
            if index in said or self._sentences[index].words > budget:
                continue
            group = [i for i in self._with_context(index) if i not in said]
            cost, longest = 0, dict[int, int]()
            for i in group:
                document = self._sentences[i].document
                paid = longest.get(document, labels.get(document, 0)) * by_document
                longest[document] = max(paid, count_words(self._label(i)))
                cost += self._sentences[i].words + longest[document] - paid
            if cost <= budget and self._sentences[index].text not in texts:
                groups.append(group)
                budget, labels = budget - cost, labels | longest
                said.update(group, *map(self.links.echoes, group))
                texts.update(self._sentences[i].text for i in group)
        return groups

    def _with_context(self, index: int) -> list[int]:
        group = [index]
        while len(group) < LONGEST_CHAIN and self._leans_back(group[0]):
            group.insert(0, group[0] - 1)
        if self._sentences[index].words <= RUN_IN and self._follows(index + 1):
            group.append(index + 1)
        answers = [other for i in group for other in self.links.answers_to(i)[:1]]
        return list(dict.fromkeys(group + [other for other in answers if self._usable[other]]))

    def _follows(self, index: int) -> bool:
        """Whether a usable sentence stands before it in its paragraph, and it is one too."""
        places = {(s.document, s.paragraph) for s in self._sentences[index - 1 : index + 1]}
        is_inside = 0 < index < len(self._sentences) and len(places) == 1
        return is_inside and bool(self._usable[index - 1 : index + 1].all())

    def _leans_back(self, index: int) -> bool:
        text = self._sentences[index].text
        is_plain = self.links.is_opinion and text.startswith("It")  # what is reviewed
        return self._follows(index) and not is_plain and opens_with_pronoun(text)

    def _points(self, indices: Iterable[int]) -> list[Point]:
        """A run of one document's sentences has its date and its writer once."""
        points = []
        for document, same in groupby(indices, lambda index: self._sentences[index].document):
            run, heading, as_of = list(same), "", self._labels.as_of(document)
            label = max(map(self._label, run), key=len)
            for index in run:
                sentence, before = self._sentences[index], ""
                if self._label(index):
                    before, label = label, ""
                if sentence.block.speaker or sentence.label != heading:
                    before += (heading := sentence.label)
                if self.timeline and sentence.text[-1].isalnum():
                    sentence = replace(sentence, text=with_stop(sentence.text))
                echoes = tuple(self._sentences[other] for other in self.links.echoes(index))
                points.append(Point(sentence, before, as_of, echoes))
        return points

    def _shortened(self, index: int, budget: int) -> list[Point]:
        """When no sentence fits. Only what is current may go without its date."""
        [point] = self._points([index])
        room = budget - count_words(point.label)
        if point.as_of and room < 1:
            index = min(range(len(self._usable)), key=lambda i: (self._age(i), not self._usable[i]))
            [point] = self._points([index])
        if room < 1 or (self.timeline and not point.as_of):
            point, room = replace(point, label=""), budget
        return [replace(point, passage=replace(point.passage, label="").cut(room), echoes=())]

    def _label(self, index: int) -> str:
        """The `we` of unsigned news is nobody in particular, and its `I` is mostly quoted."""
        gist, record = (
            self.links.gists[index],
            self._labels.records[self._sentences[index].document],
        )
        is_named = gist.is_personal
        if is_named and self._is_reporting and not record.author:
            is_named = "writer" in gist.cues and not set(gist.sentence.text) & set('"“”‘')
        is_named |= self.links.is_opinion or self.links.is_disputed(index)
        return self._labels.of(gist.sentence, is_named)

    def _cost(self, index: int) -> int:
        return self._sentences[index].words + count_words(self._label(index))

    def _age(self, index: int) -> int:
        """The undated come last."""
        rank = self.links.ranks[index]
        return 1 if rank is None else -rank

    @cached_property
    def _is_reporting(self) -> bool:
        return not self.timeline and is_reporting(self._sentences)

    @cached_property
    def _usable(self) -> NDArray[np.bool_]:
        usable = np.array([gist.is_statement for gist in self.links.gists])
        if 4 * usable.sum() < len(usable):  # notes without stops
            usable = np.array([not s.is_in_head for s in self._sentences])
        usable[list(self.timeline.superseded if self.timeline else ())] = False
        return usable

    @cached_property
    def _soundness(self) -> Vector:
        return soundness(self._sentences)

    @cached_property
    def _antecedents(self) -> Antecedents:
        return Antecedents(self._sentences)


def _best_first(scores: Vector, share: float) -> list[int]:
    """Those above that share of the best."""
    order = np.argsort(-scores, kind="stable")
    return list(order[scores[order] > share * scores.max()].tolist())
