"""Tan et al.'s entity markers: names are announced and digits hidden, and both are put back later.

"Ada Okoro won 12 votes" is encoded as "<T> 2 ada okoro won 00 votes".
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from graphsum.runtime.errors import UserError
from graphsum.text.names import WORD_OR_STOP, cluster_names
from graphsum.text.tokenizer import SentencePieceTokenizer, Tokenizer, WordRole

LONGEST = 9  # words, so that the length is one digit

_WORD = re.compile(r"[^\W\d_]+\s*|.", re.DOTALL)
_DIGIT = re.compile(r"\d")


class Unit(NamedTuple):
    """A word, or a whole name, as the vocabulary spells it."""

    text: str
    is_name: bool


class Marking(SentencePieceTokenizer):
    """A vocabulary that marks the names of one cluster."""

    def __init__(self, plain: Tokenizer, sources: Sequence[str]) -> None:
        if not isinstance(plain, SentencePieceTokenizer) or not plain.knows("<T>"):
            raise UserError("entity_markers needs a vocabulary that `graphsum vocab` made")
        vars(self).update(vars(plain))  # loading the vocabulary for each cluster would be slow
        self._plain, self._sources = plain, sources
        self._names = cluster_names(list(map(WORD_OR_STOP.findall, sources))) - {"I"}
        self._marker_id: int = self._pieces.piece_to_id("<T>")

    def encode(self, text: str) -> list[int]:
        ids = []
        for run, is_name in self._runs(text):
            run_ids = self._plain.encode(_DIGIT.sub("0", run))
            if is_name:
                length = min(len(self.decode(run_ids).split()), LONGEST)
                ids += [self._marker_id, *self._plain.encode(str(length))]
            ids += run_ids
        return ids

    def recovered(self, ids: Sequence[int]) -> tuple[list[int], list[int]]:
        """Plain ids with the sources' names and numbers, and where in `ids` each came from."""
        source = [unit for text in self._sources for unit in self._source_units(text)]
        written = list(self._written_units(ids))
        units, plain, origins = [unit for unit, _ in written], [], []
        for index, (unit, span) in enumerate(written):
            unit_ids = [ids[place] for place in span]
            if unit.is_name or "0" in unit.text:
                unit_ids = self._plain.encode(_likeliest(index, units, source))
            plain += unit_ids
            origins += [span[min(count, len(span) - 1)] for count in range(len(unit_ids))]
        return plain, origins

    def _runs(self, text: str) -> Iterator[tuple[str, bool]]:
        for is_name, words in groupby(_WORD.findall(text), lambda w: w.strip() in self._names):
            yield "".join(words), is_name

    def _source_units(self, text: str) -> Iterator[Unit]:
        for run, is_name in self._runs(text):
            spelled = self.decode(self._plain.encode(run)).strip()
            yield from (Unit(word, is_name) for word in ([spelled] if is_name else spelled.split()))

    def _written_units(self, ids: Sequence[int]) -> Iterator[tuple[Unit, list[int]]]:
        """Each with its places in `ids`. A marker or a length that announces nothing is dropped."""
        words = self._words(ids)
        while words:
            span = words.pop(0)
            is_name = ids[span[0]] == self._marker_id
            if is_name:
                length = self.decode(ids[place] for place in words[0]).strip() if words else ""
                count = int(length) if len(length) == 1 and length.isdecimal() else 1
                del words[: length.isdecimal()]
                span = []
                while count and words and ids[words[0][0]] not in (self._marker_id, self.break_id):
                    span, count = span + words.pop(0), count - 1
            if span:
                yield Unit(self.decode(ids[place] for place in span).strip(), is_name), span

    def _words(self, ids: Sequence[int]) -> list[list[int]]:
        roles, alone = self._plain.word_roles(), (self._marker_id, self.break_id)
        words: list[list[int]] = []
        for place, id_ in enumerate(ids):
            if not place or roles[id_] is WordRole.STARTS or {id_, ids[place - 1]} & {*alone}:
                words.append([])
            words[-1].append(place)
        return words


def _likeliest(index: int, written: Sequence[Unit], source: Sequence[Unit]) -> str:
    """The source's own; or else one that shares a word, has its neighbours, or is most frequent."""
    unit, counts = written[index], Counter(source)

    def around(units: Sequence[Unit], at: int) -> list[str]:
        return [
            _DIGIT.sub("0", units[i].text) if 0 <= i < len(units) else "" for i in (at - 1, at + 1)
        ]

    def likeness(at: int) -> tuple[bool, bool, int, int]:
        other = source[at]
        shared = not set(unit.text.split()).isdisjoint(other.text.split())
        neighbours = sum(map(str.__eq__, around(written, index), around(source, at)))
        return other == unit, shared, neighbours, counts[other]

    fitting = [
        at
        for at, other in enumerate(source)
        if (other.is_name if unit.is_name else _DIGIT.sub("0", other.text) == unit.text)
    ]
    return source[max(fitting, key=likeness)].text if fitting else unit.text
