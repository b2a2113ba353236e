"""A selector's own choice: the sentences that it scores highest, less what they say twice."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from graphsum.data.example import Example
from graphsum.data.prepare import passages_of
from graphsum.extractive.hits import Hits
from graphsum.extractive.passages import Passage, Vector, greedy

if TYPE_CHECKING:
    from graphsum.models.selector.network import Selector
    from graphsum.search import Hypothesis

LENGTH = 0.2  # a score is multiplied by the words to this power; tuned on validation clusters


def chosen_sentences(sentences: Sequence[Passage], overlaps: Vector, budget: int) -> list[int]:
    """In their own order. If none fits in `budget` words, the best."""
    words = [max(sentence.words, 1) for sentence in sentences]
    # The hits only say what share of a sentence is still new.
    hits = Hits(sentences).estimate(overlaps)
    weight = overlaps * np.power(words, LENGTH) / (hits.gains() + 1e-9)
    chosen, said = [], set[str]()
    for best in greedy(lambda indices: hits.gains(indices) * weight[indices], words, budget):
        if sentences[best].text not in said:
            chosen.append(best)
        said.add(sentences[best].text)
        hits.spend(best)
    return sorted(chosen) or [int(overlaps.argmax())]


def selection(model: "Selector", example: Example) -> "Hypothesis":
    """Its score is the chosen sentences' mean overlap, and each id attends to its sentence."""
    from graphsum.search import Hypothesis

    settings, tokenizer = model.settings, model.tokenizer
    if not len(example.paragraphs):
        return Hypothesis([], 0.0, np.zeros((0, 0), np.float32))
    sentences = passages_of(example, tokenizer, settings.max_para_num)
    rows = np.array([sentence.paragraph for sentence in sentences])
    overlaps = model.expected_overlaps(example)
    chosen = rows[chosen_sentences(sentences, overlaps[rows], settings.max_out_words)]
    ids, origins = list[int](), list[int]()
    for row in chosen.tolist():
        gap = [tokenizer.break_id] if ids and tokenizer.break_id >= 0 else []
        more = [*gap, *example.paragraphs[row].tolist()]
        ids, origins = ids + more, origins + [row] * len(more)
    attention = np.eye(len(rows), dtype=np.float32)[origins]
    return Hypothesis(ids, float(overlaps[chosen].mean()), attention)
