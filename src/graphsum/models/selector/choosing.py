"""From a selector's scores to a choice. Importing this does not import Paddle."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from graphsum.corpus import Cluster
from graphsum.data.prepare import make_example
from graphsum.extractive.hits import Hits
from graphsum.extractive.passages import Passage, Vector, greedy
from graphsum.settings.data import ParagraphSettings

if TYPE_CHECKING:
    from graphsum.models.selector.network import Selector

LENGTH = 0.2  # a score is multiplied by the words to this power; tuned on validation clusters
# Whatever shaped its training data, it reads all sentences, or of too many the most central.
EVERY_LINE = {"max_nsents": None, "paragraph_choice": "graphrank", "min_src_ntokens": 0}


def chosen_passages(
    passages: Sequence[Passage], overlaps: Vector, costs: Sequence[int], budget: int
) -> list[int]:
    """The best, less what they say twice, in their own order. If none fits, the best."""
    words = [max(passage.words, 1) for passage in passages]
    # The hits only say what share of a passage is still new.
    hits = Hits(passages).estimate(overlaps)
    weight = overlaps * np.power(words, LENGTH) / (hits.gains() + 1e-9)
    chosen, said = [], set[str]()
    for best in greedy(lambda indices: hits.gains(indices) * weight[indices], costs, budget):
        if passages[best].text not in said:
            chosen.append(best)
        said.add(passages[best].text)
        hits.spend(best)
    return sorted(chosen) or [int(overlaps.argmax())]


def chosen_paragraphs(
    model: "Selector", settings: ParagraphSettings, paragraphs: Sequence[Passage], count: int
) -> list[int]:
    """For another network to read. The `paragraphs` stand in the order of their documents."""
    documents = [list(own) for _, own in groupby(paragraphs, lambda paragraph: paragraph.document)]
    texts = tuple("\n\n".join(paragraph.text for paragraph in own) for own in documents)
    reading = settings.model_copy(update=EVERY_LINE)
    example = make_example(Cluster("", texts), model.tokenizer, reading, settings.graph_kinds)
    overlaps = np.zeros(len(paragraphs))
    if example.paragraphs:
        owners = np.cumsum([0, *map(len, documents)])[example.documents] + example.lines
        lengths = np.array(list(map(len, example.paragraphs)))
        hits = np.bincount(owners, lengths * model.expected_overlaps(example), len(paragraphs))
        overlaps = hits / np.bincount(owners, lengths, len(paragraphs)).clip(1)
    return chosen_passages(paragraphs, overlaps.clip(1e-6), [1] * len(paragraphs), count)
