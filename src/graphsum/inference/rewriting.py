"""Summaries in two steps: choose sentences, then have the model rewrite each one alone.

A model that sees one sentence cannot splice two, and what it makes of it is easy to check.
"""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from graphsum.data.example import Example
from graphsum.extractive import Passage, graphrank
from graphsum.extractive.body import body_of
from graphsum.extractive.composing import Composer
from graphsum.extractive.hits import Hits
from graphsum.extractive.salience.storage import chosen_salience
from graphsum.extractive.soundness import is_whole
from graphsum.search import Hypothesis
from graphsum.settings.job import Settings
from graphsum.text import Tokenizer
from graphsum.text.edits import is_faithful

IDS_A_WORD = 1.25
PLANNED = 1.15  # words chosen for each word asked for, since rewriting shortens


def planned(example: Example, settings: Settings, words: int | None, query: str) -> list[Passage]:
    """The sentences to rewrite, in order. Each one's `paragraph` is its place in the example."""
    read = sorted(
        (document, place, text)
        for place, (document, text) in enumerate(zip(example.documents, example.texts, strict=True))
        if place < settings.max_para_num
    )
    sentences = [Passage(s, document, at) for document, at, text in read for s in body_of(text)]
    sentences = sentences or [Passage(text, document, at) for document, at, text in read]
    budget = round(PLANNED * (words or settings.max_out_len / IDS_A_WORD))
    if query or not settings.salience:
        return graphrank(sentences, budget, query)
    expected = chosen_salience(settings, "rewrite_sentences").expectations(sentences)
    composer = Composer(sentences, Hits(sentences).expect(expected))
    return list(chain(*composer.compose(budget, is_lenient=True)))


def alone(sentence: Passage, tokenizer: Tokenizer, settings: Settings) -> Example:
    ids = np.array(tokenizer.encode(sentence.text), np.int32)
    graphs = {str(settings.graph_type): np.ones((1, 1), np.float32)}
    return Example("", [ids], graphs, texts=[sentence.text], documents=[sentence.document])


def joined(
    plan: Sequence[Passage],
    written: Sequence[Hypothesis],
    paragraphs: int,
    tokenizer: Tokenizer,
    is_true: Callable[[str, str], bool],
) -> Hypothesis:
    """A sentence whose rewriting fails a check stays as its source has it."""
    ids, origins = list[int](), list[int]()
    for source, best in zip(plan, written, strict=True):
        text = tokenizer.decode(best.ids).replace("<q>", " ").strip()
        passes = is_faithful(text, source.text) and is_whole(text) and is_true(text, source.text)
        more = [tokenizer.break_id] * (tokenizer.break_id >= 0 and bool(ids))
        more += tokenizer.encode(text if passes else source.text)
        ids, origins = ids + more, origins + [source.paragraph] * len(more)
    attention = np.eye(paragraphs, dtype=np.float32)[origins]
    return Hypothesis(ids, float(np.mean([best.score for best in written])), attention)
