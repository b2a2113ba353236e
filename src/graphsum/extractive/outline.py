"""A cluster to what its summary tells: each story's paragraphs, under a heading."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsum.extractive.body import body_sentences
from graphsum.extractive.documents import Record, spoken_sentences, statements_of
from graphsum.extractive.passages import Passage, sentences_of
from graphsum.extractive.points import Judge, Labels, Point
from graphsum.extractive.queries import Query
from graphsum.extractive.soundness import is_prose, is_report
from graphsum.extractive.stories import stories_of
from graphsum.extractive.telling import Teller
from graphsum.text.analysis import Analysis
from graphsum.text.boilerplate import is_boilerplate
from graphsum.text.chinese import has_han
from graphsum.text.lexicon import word_set
from graphsum.text.sentences import ends_sentence
from graphsum.text.terms import coverage
from graphsum.text.words import count_words, first_words

STORY_WORDS = 30  # of the budget that a story needs, to be told
NOTE_WORDS = 30  # shorter documents may share no word, and yet be about one thing

LEAST_FOUND = 0.5  # share of a query that a story must have, to answer it
RIVAL = 0.75  # and likewise of what the best story has

UPDATE_WORDS = 250
MOST_FOLLOWED = 20  # stories, and documents of each, that a lone one is compared with
_DAYS = word_set("names", "dates")

TITLE_WORDS = range(3, 17)
OPENING_TERMS = 0.4  # share of a title's terms that the story's first sentence must have
KEYWORDS = 3


class Story(NamedTuple):
    documents: tuple[int, ...]
    sentences: list[Passage]

    @property
    def sources(self) -> int:
        return len({sentence.document for sentence in self.sentences})

    @property
    def words(self) -> int:
        return sum(sentence.words for sentence in self.sentences)


class StorySummary(NamedTuple):
    heading: str  # empty when it is the only part
    story: Story
    paragraphs: list[list[Point]]


class Outline:
    def __init__(self, records: Sequence[Record], judge: Judge | None = None) -> None:
        """Some document must have text."""
        self._records, self._documents = records, [record.paragraphs for record in records]
        sentences = statements_of(records, body_sentences) or spoken_sentences(records)
        sentences = sentences or sentences_of(self._documents)
        self.labels = Labels(records)
        groups = stories_of(sentences, len(records))
        if any(self.labels.ranks):
            groups = _with_follow_ups(groups, records, sentences)
        owned = defaultdict(list)
        for sentence in sentences:
            owned[sentence.document].append(sentence)
        self.stories = [Story(group, list(chain(*(owned[d] for d in group)))) for group in groups]
        if all(story.sources == 1 and story.words < NOTE_WORDS for story in self.stories):
            self.stories = [Story(tuple(range(len(records))), sentences)]
        self._tellers = {
            story.documents: Teller(story.sentences, self.labels, judge)
            for story in self.stories
            if story.sentences
        }

    def disagreements(self) -> tuple[tuple[Passage, ...], ...]:
        compared = (self._tellers[story.documents] for story in self.stories if story.sources > 1)
        return tuple(found for teller in compared for found in teller.links.disagreements())

    def superseded(self) -> frozenset[Passage]:
        return frozenset(
            teller.links.sentences[index]
            for teller in self._tellers.values()
            for index in (teller.timeline.superseded if teller.timeline else ())
        )

    def answering(self, query: str) -> list[Story]:
        asked, told = Query(query), (story for story in self.stories if story.sentences)
        found = [(story, self._tellers[story.documents].found(asked)) for story in told if query]
        least = max([LEAST_FOUND, *(RIVAL * share for _, share in found)])
        return [story for story, share in found if share >= least]

    def parts(
        self, budget: int, query: str = "", graph: NDArray[np.float32] | None = None
    ) -> list[StorySummary]:
        """`graph` is over all paragraphs. A query that nothing answers is passed over."""
        answering = self.answering(query)
        told = answering or self.main_stories()
        told = sorted(told, key=_size, reverse=True)[: max(budget // STORY_WORDS, 1)]
        parts = []
        while told:  # the smallest first, so that what it leaves goes to the others
            share = max(budget // len(told), 1)
            story = told.pop()
            paragraphs = self._tellers[story.documents].tell(
                share, Query(query) if answering else None, self._graph_of(story, graph)
            )
            budget -= sum(count_words(p.label + p.passage.text) for p in chain(*paragraphs))
            parts.append(StorySummary("", story, paragraphs))
        parts.sort(key=lambda part: part.story.documents)
        return parts if len(parts) == 1 else list(map(self._headed, parts))

    def main_stories(self) -> list[Story]:
        """Those of several documents. If there is none, each document is a story."""
        if len(self.stories) == 1:
            return self.stories
        shared = [s for s in self.stories if s.sources > 1 and is_prose(s.sentences)]
        return shared or [s for s in self.stories if is_report(s.sentences)] or self.stories

    def _headed(self, part: StorySummary) -> StorySummary:
        titles = (line for d in part.story.documents for line in self._documents[d][:2])
        opening = part.paragraphs[0][0].passage.analysis
        return part._replace(heading=_heading_of(titles, opening, part.story.sentences))

    def _graph_of(
        self, story: Story, graph: NDArray[np.float32] | None
    ) -> NDArray[np.float32] | None:
        if graph is None:
            return None
        starts = np.cumsum([0, *map(len, self._documents)])
        rows = np.unique([starts[s.document] + s.paragraph for s in story.sentences])
        return graph[np.ix_(rows, rows)]


def _size(story: Story) -> tuple[int, int]:
    return story.sources, story.words


def _with_follow_ups(
    groups: Sequence[tuple[int, ...]], records: Sequence[Record], sentences: Sequence[Passage]
) -> list[tuple[int, ...]]:
    """An update may repeat little of what it changes, and must not be parted from it.

    So a lone document joins the largest story that has its title; a short one, or a name of it.
    """
    words, marks = Counter[int](), defaultdict[int, set[str]](set)
    for sentence in sentences:
        words[sentence.document] += sentence.words
        terms = sentence.analysis.terms if has_han(sentence.text) else ()
        marks[sentence.document].update(sentence.analysis.names, (t for t in terms if len(t) > 2))
    titles = [Analysis(record.title).term_set for record in records]
    stories: list[list[int]] = []
    for group in sorted(groups, key=len, reverse=True):
        [first, *others] = group
        related = (
            story
            for story in stories[:MOST_FOLLOWED]
            for other in story[:MOST_FOLLOWED]
            if coverage(titles[first], titles[other]) >= 1 / 2
            or (words[first] < UPDATE_WORDS and (marks[first] & marks[other]) - _DAYS)
        )
        if not others and (story := next(related, None)):
            story.append(first)
        else:
            stories.append(list(group))
    return sorted(tuple(sorted(story)) for story in stories)


def _heading_of(first_lines: Iterable[str], opening: Analysis, sentences: Sequence[Passage]) -> str:
    """A document's own title, or else the names in the `opening` that the story uses most."""
    titles = [line.strip("# ") for line in first_lines if _is_title(line)]
    fits = [coverage(Analysis(title).term_set, opening.term_set) for title in titles]
    if titles and max(fits) >= OPENING_TERMS:
        return titles[fits.index(max(fits))]
    text = " ".join(sentence.text for sentence in sentences)
    names = (" ".join(name.split()[-2:]) for name in opening.names)
    uses = Counter({name: text.count(name.split()[-1]) for name in names})
    return ", ".join(name for name, _ in uses.most_common(KEYWORDS)) or _start_of(opening.text)


def _is_title(line: str) -> bool:
    return count_words(line) in TITLE_WORDS and not ends_sentence(line) and not is_boilerplate(line)


def _start_of(sentence: str) -> str:
    start = first_words(sentence, 8)
    return start if start == sentence else f"{start.rstrip(',，')}…"
