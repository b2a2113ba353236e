"""The ROUGE oracle: how well picking sentences can do when it sees the reference."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from graphsum.evaluation.rouge import Overlap, tokenize
from graphsum.evaluation.splitting import unmarked
from graphsum.extractive import Passage


class _Tally:
    """A growing summary's overlap with one reference, in words or in pairs of words."""

    def __init__(self, reference: Counter[Any]) -> None:
        self.left, self.overlap = reference, Overlap(0, 0, reference.total())

    def with_(self, units: Counter[Any]) -> Overlap:
        hits, written, wanted = self.overlap
        return Overlap(hits + (units & self.left).total(), written + units.total(), wanted)

    def add(self, units: Counter[Any]) -> None:
        self.overlap, self.left = self.with_(units), self.left - units


def oracle(sentences: Sequence[Passage], budget: int, references: Sequence[str]) -> list[Passage]:
    """Greedily raise ROUGE-1 + ROUGE-2 against each reference, and keep the best result."""
    units = [_units(sentence.text) for sentence in sentences]
    costs = [sentence.words for sentence in sentences]
    _, chosen = max(_greedy(units, costs, budget, unmarked(text)) for text in references)
    return [sentences[index] for index in sorted(chosen)]


def bigram_recall(texts: Sequence[str], reference: str) -> list[float]:
    """Each text's ROUGE-2 recall, from 0 to 1."""
    wanted = _units(unmarked(reference))[1]
    return [(_units(text)[1] & wanted).total() / (wanted.total() or 1) for text in texts]


def _greedy(
    units: Sequence[Sequence[Counter[Any]]], costs: Sequence[int], budget: int, reference: str
) -> tuple[float, list[int]]:
    tallies = list(map(_Tally, _units(reference)))

    def reached_with(index: int) -> float:
        return sum(tally.with_(own).f1 for tally, own in zip(tallies, units[index], strict=True))

    reached, chosen = 0.0, list[int]()
    while fitting := [i for i, cost in enumerate(costs) if cost <= budget and i not in chosen]:
        best = max(fitting, key=reached_with)
        if reached_with(best) <= reached:
            break
        reached, budget = reached_with(best), budget - costs[best]
        chosen.append(best)
        for tally, own in zip(tallies, units[best], strict=True):
            tally.add(own)
    return reached, chosen


def _units(text: str) -> list[Counter[Any]]:
    words = tokenize(text)
    return [Counter(words), Counter(pairwise(words))]
