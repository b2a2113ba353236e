"""Tan et al.'s hierarchical search: a beam of summaries that grow a sentence at a time.

Each summary tries its most attended source sentences that it has not used. For each, the word
search writes one sentence, under the bigram reward for that source sentence alone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphsum.data.batching import Array
from graphsum.extractive import Passage
from graphsum.models.contract import SentenceDecoding
from graphsum.search.beam import BeamSearch, Hypothesis, Node


class _Draft(NamedTuple):
    node: Node
    used: frozenset[int]  # source sentences


def search_by_sentences(
    search: BeamSearch,
    decoding: SentenceDecoding,
    sources: Sequence[Sequence[Array]],
    passages: Sequence[Sequence[Passage]] = (),
) -> list[Hypothesis]:
    width = search.settings.sentence_beam_size
    beams = [[_Draft(node, frozenset())] for node in search.first_nodes(sources, passages)]
    while growing := [
        (cluster, draft)
        for cluster, beam in enumerate(beams)
        for draft in beam
        if search.goes_on(draft.node)
    ]:
        clusters, drafts = zip(*growing, strict=True)
        _, attention = decoding.after(clusters, [search.unwind(d.node).ids for d in drafts])
        tries = [
            (cluster, draft, sentence)
            for (cluster, draft), weights in zip(growing, attention, strict=True)
            for sentence in _most_attended(weights[: len(sources[cluster])], draft.used, width)
        ]
        summaries = [search.unwind(draft.node).ids for _, draft, _ in tries]
        resumed, _ = decoding.after([cluster for cluster, _, _ in tries], summaries)
        starts = [search.aimed_at(d.node, [sources[cluster][s]]) for cluster, d, s in tries]
        beams = [[draft for draft in beam if not search.goes_on(draft.node)] for beam in beams]
        ends = search.extend(resumed, starts, to_sentence_end=True)
        for (cluster, draft, sentence), node in zip(tries, ends, strict=True):
            beams[cluster].append(_Draft(node, draft.used | {sentence}))
        beams = [sorted(beam, key=lambda draft: -draft.node.score)[:width] for beam in beams]
    return [search.unwind(beam[0].node) for beam in beams]


def _most_attended(weights: Array, used: frozenset[int], count: int) -> list[int]:
    """Once every sentence is used, all may be again."""
    order: list[int] = np.argsort(-weights, kind="stable").tolist()
    return ([index for index in order if index not in used] or order)[:count]
