"""A sentence as a summary tells it: with its date or its speaker, and with all who say it."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from graphsum.extractive.dating import ranks_of
from graphsum.extractive.documents import Record, labelled
from graphsum.extractive.gists import Gist
from graphsum.extractive.links import Judge
from graphsum.extractive.passages import Passage
from graphsum.text.chinese import has_han

__all__ = ["Judge", "Labels", "Point"]


@dataclass(frozen=True)
class Point:
    passage: Passage
    label: str = ""  # what stands before it, such as "As of 4 March: "
    as_of: datetime.date | None = None
    echoes: tuple[Passage, ...] = ()  # where other documents say the same

    @property
    def passages(self) -> tuple[Passage, ...]:
        return self.passage, *self.echoes


class Labels:
    """When a cluster's sentences were written, and by whom."""

    def __init__(self, records: Sequence[Record]) -> None:
        ranks = ranks_of([record.dating for record in records])
        is_dated = 2 * ranks.count(None) <= len(ranks) and any(ranks)
        self.records = records
        # Only None, unless half the documents have dates and some of those differ.
        self.ranks = ranks if is_dated else [None] * len(ranks)
        self._newest = max(filter(None, self.ranks), default=None)
        days = {record.dating.moment.date() for record in records if record.dating}
        self._needs_year = len({day.year for day in days}) > 1
        self._needs_time = len(days) < len(set(ranks) - {None})

    def points(self, passages: Iterable[Passage]) -> list[Point]:
        """Of any sentences of `cluster_sentences`, in the order in which they will be told."""
        points = []
        for document, same in groupby(passages, lambda passage: passage.document):
            run = list(same)
            label = self.of(run[0], any(Gist(passage).is_personal for passage in run))
            for passage in run:
                speaker = passage.block.speaker
                if speaker and not passage.text.startswith(speaker):
                    label += labelled(speaker, passage.text)
                points.append(Point(passage, label, self.as_of(document)))
                label = ""
        return points

    def as_of(self, document: int) -> datetime.date | None:
        dating, is_old = self.records[document].dating, self.ranks[document] != self._newest
        return dating.moment.date() if dating and is_old else None

    def of(self, sentence: Passage, is_named: bool) -> str:
        record, is_chinese = self.records[sentence.document], has_han(sentence.text)
        who = (record.author or record.name) * (is_named and len(self.records) > 1)
        if self._newest is None:
            return who and labelled(who.replace("document ", "Document ", 1), sentence.text)
        if record.dating:
            when = record.dating.written(self._needs_year, self._needs_time, is_chinese)
            when = ("截至" if is_chinese else "As of ") * bool(self.as_of(sentence.document)) + when
        else:
            when, who = "日期不明" if is_chinese else "Undated", record.author or record.name
        return labelled(
            when + (who and (f"（{who}）" if is_chinese else f" ({who})")), sentence.text
        )
