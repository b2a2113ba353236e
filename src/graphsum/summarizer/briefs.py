"""The default's plan, as one brief for each story, so that any model tells them apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import NamedTuple

from graphsum.corpus import Cluster
from graphsum.extractive import Passage, cluster_sentences
from graphsum.extractive.outline import STORY_WORDS, Story, StorySummary
from graphsum.summarizer.extractive import Plan
from graphsum.summarizer.summary import Section, Sentence, Source, Summary, quoted
from graphsum.text.words import count_words, first_words


class Line(NamedTuple):
    """A sentence before its label, which depends on the sentences that are told before it."""

    text: str
    source: Passage | None  # the sentence that it rests on most
    evidence: tuple[Source, ...]

    @classmethod
    def quoting(cls, sentence: Passage) -> "Line":
        heading = "" if sentence.block.speaker else sentence.label  # of an item of a list
        return cls(
            heading + sentence.text, sentence, (Source(sentence.document, sentence.paragraph),)
        )


@dataclass(frozen=True)
class Brief:
    """One story, for a model to tell."""

    plan: Plan
    part: StorySummary
    words: int | None  # at most
    sentences: Sequence[Passage]  # of its documents, less those that a later one changes

    def extract(self) -> tuple[Sentence, ...]:
        """The default's sentences, for a story that a model could not tell."""
        return within(list(map(quoted, chain(*self.part.paragraphs))), self.words)

    def labelled(self, lines: Sequence[Line]) -> list[Sentence]:
        """With the dates, speakers and writers of their sources, as the default gives them."""
        worded = [replace(line.source, text=line.text) for line in lines if line.source]
        points = iter(self.plan.points(worded))
        sentences = (quoted(next(points)) if x.source else Sentence(x.text, ()) for x in lines)
        return [replace(s, sources=x.evidence) for s, x in zip(sentences, lines, strict=True)]

    def dated(self, lines: Sequence[Line]) -> list[Sentence]:
        """Labelled only among documents that have dates or speakers."""
        if any(self.plan.labels.ranks) or any(x.source and x.source.block.speaker for x in lines):
            return self.labelled(lines)
        return [Sentence(line.text, line.evidence) for line in lines]

    def joined(self, excerpts: Sequence[Sequence[Line]]) -> tuple[Sentence, ...]:
        """Every excerpt's first line before any second one, while they fit; in reading order."""
        lines = {(e, n): line for e, own in enumerate(excerpts) for n, line in enumerate(own)}
        kept, sentences = list[tuple[int, int]](), list[Sentence]()
        for place in sorted(lines, key=lambda place: place[::-1]):
            places = sorted([*kept, place])
            longer = self.labelled([lines[each] for each in places])
            is_new = all(lines[place].text != lines[each].text for each in kept)
            if is_new and (self.words is None or _words(longer) <= self.words):
                kept, sentences = places, longer
        return tuple(sentences)


def with_strays(plan: Plan, cluster: Cluster) -> Plan:
    """Texts that were given as one cluster, and tell one story, are read whole, as in training.

    Among files, a document of no story is left out.
    """
    shared = [story for story in plan.blank.stories if len(story) > 1]
    if cluster.names or len(shared) != 1 or [p.story.documents for p in plan.parts] != shared:
        return plan
    [part], [told] = plan.parts, map(set, shared)
    strays = [s for s in cluster_sentences(cluster) if s.document not in told]
    story = Story(tuple(range(len(cluster.documents))), [*part.story.sentences, *strays])
    return replace(plan, parts=[part._replace(story=story)])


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
    """Less the superseded ones, which the plan may have trimmed or, in a table, reworded."""
    superseded = defaultdict(list)
    for passage in plan.superseded:
        superseded[passage.document, passage.paragraph].append(passage.text.rstrip(".。"))
    kept = []
    for place, paragraph in groupby(sentences, lambda s: (s.document, s.paragraph)):
        own = list(paragraph)
        found = [{s for s in own if text in s.text or s.text in text} for text in superseded[place]]
        stale = set[Passage]().union(*found) if all(found) else set(own)
        kept += [sentence for sentence in own if sentence not in stale]
    return kept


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
    kept, words = list(sentences), _words(sentences)
    while max_words and words > max_words:
        if len(kept) == 1:
            return (replace(kept[0], text=first_words(kept[0].text, max_words)),)
        words -= count_words(kept.pop().text)
    return tuple(kept)


def _words(sentences: Iterable[Sentence]) -> int:
    return sum(count_words(sentence.text) for sentence in sentences)
