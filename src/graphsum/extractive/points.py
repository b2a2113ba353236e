"""A sentence as a summary tells it: with its date or its speaker, and with all who say it."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from graphsum.extractive.passages import Passage

Judge = Callable[[Sequence[tuple[str, str]]], Sequence[Literal["same", "contradicts", ""]]]


@dataclass(frozen=True)
class Point:
    passage: Passage
    label: str = ""  # what stands before it, such as "As of 4 March: "
    as_of: datetime.date | None = None
    echoes: tuple[Passage, ...] = ()  # where other documents say the same

    @property
    def passages(self) -> tuple[Passage, ...]:
        return self.passage, *self.echoes
