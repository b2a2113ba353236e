"""Where GraphSum looks while it writes each sentence."""

from itertools import accumulate, chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graphsum.data import Example
from graphsum.data.batching import Array
from graphsum.summarizer.summary import Summary
from graphsum.text.entities import Marking

if TYPE_CHECKING:
    from graphsum.models.contract import SummaryModel
    from graphsum.settings.job import Settings


class Focus(NamedTuple):
    """Means over the ids of each sentence."""

    places: list[tuple[int, int]]  # of the paragraphs read: a document, and a paragraph in it
    attention: Array  # [sentences, places]
    centres: Array  # [sentences, heads]: indices of `places`, which may lie past the last


def sentence_focus(
    model: "SummaryModel", example: Example, summary: Summary, settings: "Settings"
) -> Focus | None:
    """The text is encoded anew, since sentences may have been dropped or cut after the search."""
    if not (settings.model.reads_graph and summary.sentences):
        return None
    from graphsum.models.graphsum.tracing import trace

    plain = model.tokenizer
    tokenizer = Marking(plain, example.texts) if settings.entity_markers else plain
    after = [plain.break_id] if plain.break_id >= 0 else []
    sentences = [tokenizer.encode(sentence.text) + after for sentence in summary.sentences]
    limit = settings.model.longest_output()
    ids = list(chain(*sentences))[: limit[0] if limit else None]
    if (found := trace(model, example, ids)) is None:
        return None
    starts = accumulate(map(len, sentences), initial=0)
    spans = [
        slice(start, start + max(len(sentence) - len(after), 1))
        for start, sentence in zip(starts, sentences, strict=False)
        if start < len(ids)
    ]
    attention, centres = (np.stack([rows[span].mean(axis=0) for span in spans]) for rows in found)
    return Focus(list(zip(example.documents, example.lines, strict=True)), attention, centres)
