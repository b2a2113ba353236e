"""A cluster to what its summary tells: each story's paragraphs, under a heading."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsum.extractive.body import body_sentences
from graphsum.extractive.disagreements import disagreements_in
from graphsum.extractive.graphrank import graphrank_paragraphs
from graphsum.extractive.passages import Passage, sentences_of
from graphsum.extractive.points import Point
from graphsum.extractive.soundness import is_prose, is_report
from graphsum.extractive.stories import stories_of
from graphsum.text.analysis import Analysis
from graphsum.text.boilerplate import is_caption, is_notice
from graphsum.text.lexicon import word_lists
from graphsum.text.sentences import ends_sentence
from graphsum.text.terms import coverage
from graphsum.text.words import count_words, first_words

STORY_WORDS = 30  # of the budget that a story needs, to be told
NOTE_WORDS = 30  # shorter documents may share no word, and yet be about one thing

LEAST_FOUND = 0.5  # share of the query's terms that the sentences must have
_ASKING = Analysis(" ".join(word_lists("uninformative")["in a query"]))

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
    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        """From the paragraphs of each document, of which some has text."""
        self._documents = documents
        sentences = body_sentences(documents) or sentences_of(documents)
        owned = defaultdict(list)
        for sentence in sentences:
            owned[sentence.document].append(sentence)
        self.stories = [
            Story(group, list(chain(*(owned[document] for document in group))))
            for group in stories_of(sentences, len(documents))
        ]
        if all(story.sources == 1 and story.words < NOTE_WORDS for story in self.stories):
            self.stories = [Story(tuple(range(len(documents))), sentences)]

    def disagreements(self) -> tuple[tuple[Passage, ...], ...]:
        compared = (story for story in self.stories if story.sources > 1)
        return tuple(found for story in compared for found in disagreements_in(story.sentences))

    def answers(self, query: str) -> bool:
        return any(_answers(story.sentences, query) for story in self.stories)

    def parts(
        self, budget: int, query: str = "", graph: NDArray[np.float32] | None = None
    ) -> list[StorySummary]:
        """`graph` is over all paragraphs. A query that nothing answers is passed over."""
        answering = [story for story in self.stories if query and _answers(story.sentences, query)]
        told = answering or self.main_stories()
        told = sorted(told, key=_size, reverse=True)[: max(budget // STORY_WORDS, 1)]
        parts = []
        while told:  # the smallest first, so that what it leaves goes to the others
            share = max(budget // len(told), 1)
            story = told.pop()
            paragraphs = graphrank_paragraphs(
                story.sentences, share, query * bool(answering), self._graph_of(story, graph)
            )
            budget -= sum(sentence.words for sentence in chain(*paragraphs))
            parts.append(StorySummary("", story, [list(map(Point, p)) for p in paragraphs]))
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


def _answers(sentences: Sequence[Passage], query: str) -> bool:
    asked = Analysis(query).term_set
    found = set().union(*(sentence.analysis.term_set for sentence in sentences))
    return coverage(asked - _ASKING.term_set or asked, found) >= LEAST_FOUND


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
    is_boilerplate = is_caption(line) or is_notice(line)
    return count_words(line) in TITLE_WORDS and not ends_sentence(line) and not is_boilerplate


def _start_of(sentence: str) -> str:
    start = first_words(sentence, 8)
    return start if start == sentence else f"{start.rstrip(',，')}…"
