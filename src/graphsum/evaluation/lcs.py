"""Longest common subsequences, with a whole column of the usual table held in one integer.

With `T[i][j]` the LCS length of `reference[:i]` and `candidate[:j]`, the bit of token `i` in column
`j` is clear where `T[i + 1][j] > T[i][j]`. Each column follows from the one before by a single
addition. The sentences of a reference lie side by side in the integer, each after a spare bit that
stops carries, so that one addition serves the tables of them all.
"""

from collections.abc import Iterable, Sequence
from itertools import compress

Sentences = Sequence[Sequence[str]]  # the tokens of each sentence

_MIRRORED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class LcsMatcher:
    """A reference, prepared for matching against any number of candidates."""

    def __init__(self, reference: Sentences) -> None:
        self._tokens = [token for sentence in reference for token in ("", *sentence)]
        self._bytes = len(self._tokens) // 8 + 1
        self._occurrences: dict[str, int] = {}
        for position, token in enumerate(self._tokens):
            self._occurrences[token] = self._occurrences.get(token, 0) | 1 << position
        spare = self._occurrences.pop("", 0)
        self._all_bits = (1 << len(self._tokens)) - 1
        self._token_bits = self._all_bits ^ spare
        self._spare = self._mirrored(spare)
        self._last_tokens = self._mirrored((spare | self._all_bits + 1) >> 1)

    def length(self, candidate: Iterable[str]) -> int:
        """Of an LCS with the whole reference. Here a spare bit is a token that nothing matches."""
        level = self._all_bits
        for matches in filter(None, map(self._occurrences.get, candidate)):
            gains = level & matches
            level = ((level + gains) | (level - gains)) & self._all_bits
        return len(self._tokens) - level.bit_count()

    def union(self, candidate: Sentences) -> Iterable[str]:
        """The tokens of each reference sentence that lie in its LCS with any of `candidate`."""
        found = 0
        for sentence in candidate:
            found |= self._in_lcs(sentence)
        return compress(self._tokens, map("1".__eq__, f"{found:0{8 * self._bytes}b}"))

    def _in_lcs(self, candidate: Sequence[str]) -> int:
        """The mirrored bits of one LCS with each reference sentence.

        ROUGE-Lsum depends on which of several it is. This is rouge-score's: walking back, take
        a match if there is one, else drop a reference token unless that shortens the LCS.
        """
        found, cursors = 0, self._last_tokens
        for matches, rises in reversed(self._columns(candidate)):
            stops = matches | rises
            cursors = stops & ~(stops - cursors)  # each moves to the nearest stop
            if taken := cursors & matches:
                found |= taken
                cursors += taken
        return found

    def _columns(self, candidate: Sequence[str]) -> list[tuple[int, int]]:
        """For each token, mirrored: where it matches, and where the tables rise or begin."""
        columns = []
        level, rises = self._token_bits, self._spare
        for matches in map(self._occurrences.get, candidate):
            if matches and (gains := level & matches):
                level = ((level + gains) | (level - gains)) & self._token_bits
                rises = self._mirrored(level ^ self._all_bits)
            columns.append((self._mirrored(matches) if matches else 0, rises))
        return columns

    def _mirrored(self, bits: int) -> int:
        """In reverse order, for the walk back through the tables: carries run only upward."""
        return int.from_bytes(
            bits.to_bytes(self._bytes, "little").translate(_MIRRORED_BYTES), "big"
        )
