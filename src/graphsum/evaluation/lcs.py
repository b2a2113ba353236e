"""Longest common subsequences, with a whole column of the usual table held in one integer.

With `T[i][j]` the LCS length of `reference[:i]` and `candidate[:j]`, bit `i` of column `j` is set
where `T[i + 1][j] > T[i][j]`. Each column follows from the one before by a single addition.
"""

from collections.abc import Sequence


class LcsMatcher:
    """A reference, prepared for matching against any number of candidates."""

    def __init__(self, reference: Sequence[str]) -> None:
        self._everywhere = (1 << len(reference)) - 1
        self._occurrences: dict[str, int] = {}
        for position, token in enumerate(reference):
            self._occurrences[token] = self._occurrences.get(token, 0) | 1 << position

    def positions(self, candidate: Sequence[str]) -> list[int]:
        """Where one LCS lies in the reference, last position first.

        ROUGE-Lsum depends on which of several it is. This is rouge-score's: walking back, take
        a match if there is one, else drop a reference token unless that shortens the LCS.
        """
        found = []
        end = self._everywhere.bit_length()
        for matches, rises in reversed(self._columns(candidate)):
            end = ((matches | rises) & ((1 << end) - 1)).bit_length()
            if end == 0:
                break
            if matches >> (end - 1) & 1:
                end -= 1
                found.append(end)
        return found

    def _columns(self, candidate: Sequence[str]) -> list[tuple[int, int]]:
        """For each candidate token: where the reference has it, and where the table rises."""
        columns = []
        level = everywhere = self._everywhere
        for token in candidate:
            matches = self._occurrences.get(token, 0)
            if gains := level & matches:
                level = ((level + gains) | (level - gains)) & everywhere
            columns.append((matches, level ^ everywhere))
        return columns
