"""A selector's own choice: the sentences that it scores highest, less what they say twice."""

from typing import TYPE_CHECKING

import numpy as np

from graphsum.data.example import Example
from graphsum.data.prepare import passages_of
from graphsum.models.selector.choosing import chosen_passages

if TYPE_CHECKING:
    from graphsum.models.selector.network import Selector
    from graphsum.search import Hypothesis


def selection(model: "Selector", example: Example) -> "Hypothesis":
    """Its score is the chosen sentences' mean overlap, and each id attends to its sentence."""
    from graphsum.search import Hypothesis

    settings, tokenizer = model.settings, model.tokenizer
    if not len(example.paragraphs):
        return Hypothesis([], 0.0, np.zeros((0, 0), np.float32))
    sentences = passages_of(example, tokenizer, settings.max_para_num)
    rows = np.array([sentence.paragraph for sentence in sentences])
    overlaps = model.expected_overlaps(example)
    words = [max(sentence.words, 1) for sentence in sentences]
    chosen = rows[chosen_passages(sentences, overlaps[rows], words, settings.max_out_words)]
    ids, origins = list[int](), list[int]()
    for row in chosen.tolist():
        gap = [tokenizer.break_id] if ids and tokenizer.break_id >= 0 else []
        more = [*gap, *example.paragraphs[row].tolist()]
        ids, origins = ids + more, origins + [row] * len(more)
    attention = np.eye(len(rows), dtype=np.float32)[origins]
    return Hypothesis(ids, float(overlaps[chosen].mean()), attention)
