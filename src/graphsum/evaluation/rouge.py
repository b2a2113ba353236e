"""ROUGE for one example (Lin 2004), with the values of rouge-score when it stems."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from graphsum.evaluation.lcs import LcsMatcher

METRICS = ("rouge1", "rouge2", "rougeL", "rougeLsum")

Sentences = Sequence[Sequence[str]]  # the tokens of each sentence


class Overlap(NamedTuple):
    """How many units (words or word pairs) match, and how many each side has."""

    hits: int
    candidate: int
    reference: int

    @property
    def f1(self) -> float:
        return 2 * self.hits / (self.candidate + self.reference) if self.hits else 0.0


def best_f1(candidate: Sentences, references: Iterable[Sentences]) -> dict[str, float]:
    """From 0 to 100. Each metric takes the reference that suits it best."""
    overlaps = [_overlaps(candidate, reference) for reference in references]
    return {metric: 100 * max(found[metric].f1 for found in overlaps) for metric in METRICS}


def _overlaps(candidate: Sentences, reference: Sentences) -> dict[str, Overlap]:
    candidate_tokens, reference_tokens = list(chain(*candidate)), list(chain(*reference))
    sizes = len(candidate_tokens), len(reference_tokens)
    union_lcs = _union_lcs(candidate, reference)
    return {
        "rouge1": _shared(candidate_tokens, reference_tokens),
        "rouge2": _shared(pairwise(candidate_tokens), pairwise(reference_tokens)),
        "rougeL": Overlap(len(LcsMatcher(reference_tokens).positions(candidate_tokens)), *sizes),
        "rougeLsum": Overlap(_shared(candidate_tokens, union_lcs).hits, *sizes),
    }


def _shared(candidate: Iterable[object], reference: Iterable[object]) -> Overlap:
    """A unit matches no more often than either side has it."""
    candidate_counts, reference_counts = Counter(candidate), Counter(reference)
    hits = (candidate_counts & reference_counts).total()
    return Overlap(hits, candidate_counts.total(), reference_counts.total())


def _union_lcs(candidate: Sentences, reference: Sentences) -> Iterable[str]:
    """The tokens of each reference sentence that lie in its LCS with some candidate sentence."""
    for sentence in reference:
        matcher = LcsMatcher(sentence)
        yield from (sentence[i] for i in set(chain(*map(matcher.positions, candidate))))
