"""ROUGE for one example (Lin 2004), with the values of rouge-score when it stems."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import NamedTuple, TypeVar

from graphsum.evaluation.lcs import LcsMatcher, Sentences

METRICS = ("rouge1", "rouge2", "rougeL", "rougeLsum")

Unit = TypeVar("Unit")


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
    words, matcher = Counter(candidate_tokens), LcsMatcher(reference)
    pairs = Counter(pairwise(candidate_tokens))
    return {
        "rouge1": Overlap(_hits(words, reference_tokens), *sizes),
        "rouge2": Overlap(
            _hits(pairs, pairwise(reference_tokens)), *(max(size - 1, 0) for size in sizes)
        ),
        "rougeL": Overlap(matcher.length(candidate_tokens), *sizes),
        "rougeLsum": Overlap(_hits(words, matcher.union(candidate)), *sizes),
    }


def _hits(candidate: Counter[Unit], reference: Iterable[Unit]) -> int:
    """A unit matches no more often than either side has it."""
    shared = Counter(filter(candidate.__contains__, reference))
    return sum(map(min, shared.values(), map(candidate.__getitem__, shared)))
