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


def lcs_length(candidate: Iterable[str], reference: Sequence[str]) -> int:
    level = everywhere = (1 << len(reference)) - 1
    for matches in filter(None, map(_occurrences(reference).get, candidate)):
        gains = level & matches
        level = ((level + gains) | (level - gains)) & everywhere
    return len(reference) - level.bit_count()


def union_lcs(candidate: Sentences, reference: Sentences) -> list[str]:
    """The tokens of each reference sentence that lie in its LCS with some candidate sentence."""
    matcher = _SentenceMatcher(reference)
    found = 0
    for sentence in candidate:
        found |= matcher.in_lcs(sentence)
    return matcher.tokens_at(found)


def _occurrences(tokens: Iterable[str]) -> dict[str, int]:
    occurrences: dict[str, int] = {}
    bit = 1
    for token in tokens:
        occurrences[token] = occurrences.get(token, 0) | bit
        bit <<= 1
    return occurrences


class _SentenceMatcher:
    """Carries run only upward, so the walk back through the tables is on mirrored bits."""

    def __init__(self, reference: Sentences) -> None:
        self._tokens = [token for sentence in reference for token in ("", *sentence)]
        self._bytes = len(self._tokens) // 8 + 1
        self._occurrences = _occurrences(self._tokens)
        spare = self._occurrences.pop("", 0)
        self._all_bits = (1 << len(self._tokens)) - 1
        self._token_bits = self._all_bits ^ spare
        self._spare = self._mirrored(spare)
        self._last_tokens = self._mirrored((spare | self._all_bits + 1) >> 1)

    def in_lcs(self, candidate: Sequence[str]) -> int:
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

    def tokens_at(self, mirrored: int) -> list[str]:
        return list(compress(self._tokens, map("1".__eq__, f"{mirrored:0{8 * self._bytes}b}")))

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
        return int.from_bytes(
            bits.to_bytes(self._bytes, "little").translate(_MIRRORED_BYTES), "big"
        )
