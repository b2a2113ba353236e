"""The default's plan, as one brief for each story, so that any model tells them apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from graphsum.corpus import Cluster
from graphsum.extractive import Passage, cluster_sentences
from graphsum.extractive.outline import STORY_WORDS, StorySummary
from graphsum.extractive.points import Point
from graphsum.summarizer.extractive import Plan
from graphsum.summarizer.summary import Section, Sentence, Summary, quoted
from graphsum.text.words import count_words, first_words


@dataclass(frozen=True)
class Brief:
    """One story, for a model to tell."""

    plan: Plan
    part: StorySummary
    words: int | None  # at most
    sentences: Sequence[Passage]  # of its documents, less those that a later one changes

    @cached_property
    def points(self) -> list[Point]:
        """What the default would tell."""
        return list(chain(*self.part.paragraphs))

    def point(self, passage: Passage) -> Point:
        """Any sentence of the story, with its date and its speaker."""
        return next((p for p in self.points if p.passage == passage), None) or Point(passage)

    def extract(self) -> tuple[Sentence, ...]:
        """The default's sentences, for a story that a model could not tell."""
        sentences = list(map(quoted, self.points))
        return joined([sentences], self.words) or within(sentences, self.words)


def briefs_of(plan: Plan, cluster: Cluster, max_words: int | None) -> list[Brief]:
    """The stories share the words equally. If those are too few, the largest stories get them."""
    parts = sorted(plan.parts, key=lambda p: (p.story.sources, p.story.words), reverse=True)
    parts = parts[: max_words and max(max_words // STORY_WORDS, 1)]
    owned = defaultdict(list)
    for sentence in current(cluster_sentences(cluster), plan):
        owned[sentence.document].append(sentence)
    return [
        Brief(
            plan,
            part,
            max_words and max_words // len(parts),
            [sentence for document in part.story.documents for sentence in owned[document]],
        )
        for part in sorted(parts, key=lambda part: part.story.documents)
    ]


def current(sentences: Iterable[Passage], plan: Plan) -> list[Passage]:
    """Less the superseded ones. The plan may have trimmed those, or added a speaker to them."""
    superseded = defaultdict(list)
    for passage in plan.superseded:
        superseded[passage.document, passage.paragraph].append(passage.text)
    return [
        s
        for s in sentences
        if not any(text in s.text or s.text in text for text in superseded[s.document, s.paragraph])
    ]


def assembled(
    blank: Summary, briefs: Sequence[Brief], stories: Sequence[Sequence[Sentence]]
) -> Summary:
    """The sentences of each story, under its heading."""
    sections = tuple(
        Section(
            brief.part.heading if len(briefs) > 1 else "", brief.part.story.documents, (len(s),)
        )
        for brief, s in zip(briefs, stories, strict=True)
    )
    return replace(blank, sentences=tuple(chain(*stories)), sections=sections)


def with_notices(summary: Summary, notices: Iterable[str]) -> Summary:
    distinct = dict.fromkeys(filter(None, [summary.notice, *notices]))
    return replace(summary, notice="; ".join(distinct))


def within(sentences: Sequence[Sentence], max_words: int | None) -> tuple[Sentence, ...]:
    """The first sentences that fit or, if none does, the start of the first."""
    kept, words = list(sentences), sum(count_words(sentence.text) for sentence in sentences)
    while max_words and words > max_words:
        if len(kept) == 1:
            return (replace(kept[0], text=first_words(kept[0].text, max_words)),)
        words -= count_words(kept.pop().text)
    return tuple(kept)


def joined(excerpts: Sequence[Sequence[Sentence]], max_words: int | None) -> tuple[Sentence, ...]:
    """Every excerpt's first sentence before any second one, while they fit; in reading order."""
    places = sorted(
        (line, excerpt)
        for excerpt, sentences in enumerate(excerpts)
        for line in range(len(sentences))
    )
    kept, said, words = [], set(), 0
    for line, excerpt in places:
        text = excerpts[excerpt][line].text
        if text not in said and (max_words is None or words + count_words(text) <= max_words):
            kept.append((excerpt, line))
            said.add(text)
            words += count_words(text)
    return tuple(excerpts[excerpt][line] for excerpt, line in sorted(kept))
