"""The ROUGE oracle: how well picking sentences can do when it sees the reference."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from graphsum.evaluation.rouge import Overlap
from graphsum.evaluation.splitting import unmarked
from graphsum.evaluation.tokens import Tokens, lenient_tokens
from graphsum.extractive import Passage
from graphsum.extractive.passages import greedy


class _Tally:
    """A growing summary's overlap with one reference, in words or in pairs of words."""

    def __init__(self, reference: Counter[Any]) -> None:
        self.unmatched, self.overlap = reference, Overlap(0, 0, reference.total())

    def overlap_with(self, counts: Counter[Any]) -> Overlap:
        hits, written, wanted = self.overlap
        return Overlap(hits + (counts & self.unmatched).total(), written + counts.total(), wanted)

    def add(self, counts: Counter[Any]) -> None:
        self.overlap, self.unmatched = self.overlap_with(counts), self.unmatched - counts


def oracle(sentences: Sequence[Passage], budget: int, references: Sequence[str]) -> list[Passage]:
    """Greedily raise ROUGE-1 + ROUGE-2 against each reference, and keep the best result."""
    tokens = lenient_tokens(references)
    counts = [_ngrams(sentence.text, tokens) for sentence in sentences]
    costs = [sentence.words for sentence in sentences]
    wanted = [_ngrams(unmarked(text), tokens) for text in references]
    _, chosen = max(_best_against(counts, costs, budget, ngrams) for ngrams in wanted)
    return [sentences[index] for index in sorted(chosen)]


def bigram_recall(texts: Sequence[str], reference: str) -> list[float]:
    """Each text's ROUGE-2 recall, from 0 to 1."""
    tokens = lenient_tokens([reference])
    wanted = _ngrams(unmarked(reference), tokens)[1]
    return [(_ngrams(text, tokens)[1] & wanted).total() / (wanted.total() or 1) for text in texts]


def _best_against(
    counts: Sequence[Sequence[Counter[Any]]],
    costs: Sequence[int],
    budget: int,
    reference: Sequence[Counter[Any]],
) -> tuple[float, list[int]]:
    tallies = list(map(_Tally, reference))

    def score_with(index: int) -> float:
        pairs = zip(tallies, counts[index], strict=True)
        return sum(tally.overlap_with(ngrams).f1 for tally, ngrams in pairs)

    score, chosen = 0.0, list[int]()
    for best in greedy(lambda fitting: list(map(score_with, fitting)), costs, budget):
        if score_with(best) <= score:
            break
        score = score_with(best)
        chosen.append(best)
        for tally, ngrams in zip(tallies, counts[best], strict=True):
            tally.add(ngrams)
    return score, chosen


def _ngrams(text: str, tokens: Tokens) -> list[Counter[Any]]:
    words = tokens.stems(text)
    return [Counter(words), Counter(pairwise(words))]
