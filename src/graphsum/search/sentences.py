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
from graphsum.settings.search import Lengths


class _Prefix(NamedTuple):
    node: Node
    used: frozenset[int]  # source sentences


def search_by_sentences(
    search: BeamSearch,
    decoding: SentenceDecoding,
    sources: Sequence[Sequence[Array]],
    passages: Sequence[Sequence[Passage]],
    lengths: Lengths,
) -> list[Hypothesis]:
    width = search.settings.sentence_beam_size
    starts = search.first_nodes(sources, passages, lengths.least)
    beams = [[_Prefix(node, frozenset())] for node in starts]
    while growing := [
        (cluster, prefix)
        for cluster, beam in enumerate(beams)
        for prefix in beam
        if search.goes_on(prefix.node, lengths.most)
    ]:
        clusters, prefixes = zip(*growing, strict=True)
        _, attention = decoding.after(clusters, [search.unwind(p.node).ids for p in prefixes])
        tries = [
            (cluster, prefix, sentence)
            for (cluster, prefix), weights in zip(growing, attention, strict=True)
            for sentence in _most_attended(weights[: len(sources[cluster])], prefix.used, width)
        ]
        summaries = [search.unwind(prefix.node).ids for _, prefix, _ in tries]
        resumed, _ = decoding.after([cluster for cluster, _, _ in tries], summaries)
        starts = [search.aimed_at(p.node, [sources[cluster][s]]) for cluster, p, s in tries]
        beams = [
            [prefix for prefix in beam if not search.goes_on(prefix.node, lengths.most)]
            for beam in beams
        ]
        ends = search.extend(resumed, starts, lengths.most, to_sentence_end=True)
        for (cluster, prefix, sentence), (node,) in zip(tries, ends, strict=True):
            beams[cluster].append(_Prefix(node, prefix.used | {sentence}))
        beams = [sorted(beam, key=lambda prefix: -prefix.node.score)[:width] for beam in beams]
    return [search.unwind(beam[0].node) for beam in beams]


def _most_attended(weights: Array, used: frozenset[int], count: int) -> list[int]:
    """Once every sentence is used, all may be again."""
    order: list[int] = np.argsort(-weights, kind="stable").tolist()
    return ([index for index in order if index not in used] or order)[:count]
