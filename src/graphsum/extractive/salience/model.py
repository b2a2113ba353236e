"""The trained model, and choosing text by its expectations."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from graphsum.extractive import Passage
from graphsum.extractive.salience.features import rows_of
from graphsum.extractive.salience.priors import Priors
from graphsum.text.sentences import ends_sentence
from graphsum.text.units import WORD, Units

# Tuned on the validation set of Multi-News-500.
PAIR_WEIGHT = 3.0  # of a pair's hit, against a word's
BREVITY = 0.75  # a passage's expected hits are divided by its words to this power
FRAGMENT = 0.9  # what is left of the worth of a heading, or of a sentence that was cut
SAME = 0.7  # share of a passage's units in a chosen one, over which it only repeats that

Expectations = Mapping[int, Sequence[float]]  # a unit's key -> the worth of each of its uses


@dataclass(frozen=True)
class SalienceModel:
    priors: Priors
    trees: str  # in LightGBM's text format

    def expectations(self, passages: Sequence[Passage]) -> Expectations:
        found = defaultdict(list)
        if any(WORD.search(passage.text) for passage in passages):
            rows = rows_of(passages, self.priors)
            chances = self._booster.predict(rows.features, num_threads=1)
            worth = chances * np.where(rows.features[:, 1], PAIR_WEIGHT, 1)
            for key, value in zip(rows.keys.tolist(), worth.tolist(), strict=True):
                found[key].append(value)
        return dict(found)

    def summary(self, sentences: Sequence[Passage], budget: int) -> list[Passage]:
        """The best sentences that fit. The document that opens best comes first."""
        expected = self.expectations(sentences)
        order = pick(sentences, expected, [sentence.words for sentence in sentences], budget)
        runs = [list(run) for _, run in groupby(sorted(order), lambda i: sentences[i].document)]
        runs.sort(key=lambda run: order.index(run[0]))
        return [sentences[index] for run in runs for index in run] or [sentences[0].cut(budget)]

    def best_passages(self, passages: Sequence[Passage], count: int) -> list[int]:
        """The indices of the best `count` passages, in their own order."""
        return sorted(pick(passages, self.expectations(passages), [1] * len(passages), count))

    @cached_property
    def _booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.trees)


def pick(
    passages: Sequence[Passage], expected: Expectations, costs: Sequence[int], budget: int
) -> list[int]:
    """Take the passage that adds most for its length, until none fits. Repeats are left out."""
    units = [Counter(Units.of([passage.text]).keys.tolist()) for passage in passages]
    used, chosen = Counter[int](), list[int]()

    def worth(index: int) -> float:
        uses = units[index].items()
        hits = sum(sum(expected.get(key, ())[used[key] : used[key] + n]) for key, n in uses)
        whole = 1 if ends_sentence(passages[index].text) else FRAGMENT
        return whole * hits / max(passages[index].words, 1) ** BREVITY

    left = set(range(len(passages)))
    while fitting := sorted(index for index in left if costs[index] <= budget):
        chosen.append(best := max(fitting, key=worth))
        left.remove(best)
        used += units[best]
        left = {i for i in left if (units[i] & units[best]).total() <= SAME * units[i].total()}
        budget -= costs[best]
    return chosen
