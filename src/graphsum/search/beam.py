"""Batched beam search, step for step as the 2020 release runs it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import paddle

from graphsum import kernels
from graphsum.data.batching import Array
from graphsum.kernels.layout import MASKED
from graphsum.models.contract import Decoding
from graphsum.search.bigrams import BigramReward
from graphsum.search.trigrams import TrigramBlocking
from graphsum.settings.search import SearchSettings
from graphsum.text import Tokenizer

SourceIds = Iterable[Any]  # the ids of each paragraph


class Rule(Protocol):
    """Adjusts proposals from an immutable state that it keeps for each hypothesis."""

    def start(self, source: SourceIds) -> Any: ...

    def advance(self, state: Any, token: int) -> Any: ...

    def adjustment(self, state: Any, token: int) -> float: ...


@dataclass(frozen=True)
class Hypothesis:
    ids: list[int]  # without <S> and </S>
    score: float
    attention: Array  # [ids, paragraphs of the batch]


class Node(NamedTuple):
    """A hypothesis, as its last token and a link to the rest."""

    parent: "Node | None"
    token: int
    length: int
    log_prob: float
    score: float
    attention: Array | None
    rule_states: tuple[Any, ...]


def length_penalty(step: int, exponent: float) -> float:
    return float(((6 + step) / 6) ** exponent)


class BeamSearch:
    def __init__(self, settings: SearchSettings, tokenizer: Tokenizer) -> None:
        self.settings, self.tokenizer = settings, tokenizer
        self.start_id, self.end_id = tokenizer.start_id, tokenizer.end_id
        self.rules: list[Rule] = [TrigramBlocking(tokenizer)] if settings.block_trigram else []
        if settings.bigram_reward:
            self.rules.append(BigramReward(settings.bigram_reward))

    def __call__(self, decoding: Decoding, sources: Sequence[SourceIds]) -> list[Hypothesis]:
        """The best hypothesis of each encoded cluster."""
        return list(map(self.unwind, self.extend(decoding, list(map(self.first_node, sources)))))

    def first_node(self, source: SourceIds) -> Node:
        states = tuple(rule.advance(rule.start(source), self.start_id) for rule in self.rules)
        return Node(None, self.start_id, 0, 0.0, 0.0, None, states)

    def aimed_at(self, node: Node, source: SourceIds) -> Node:
        """The same hypothesis, rewarded from here on for the bigrams of `source`."""
        states = list(node.rule_states)
        for index, rule in enumerate(self.rules):
            if isinstance(rule, BigramReward):
                states[index] = rule.start(source)
                for token in [self.start_id, *self.unwind(node).ids]:
                    states[index] = rule.advance(states[index], token)
        return node._replace(rule_states=tuple(states))

    def goes_on(self, node: Node) -> bool:
        return node.token != self.end_id and node.length < self.settings.max_out_len

    def extend(
        self, decoding: Decoding, starts: Sequence[Node], to_sentence_end: bool = False
    ) -> list[Node]:
        """The best way to go on from each node. `decoding` has read all but their last tokens."""
        size, beams = self.settings.beam_size, [[node] for node in starts]
        active, stop = list(range(len(starts))), self.tokenizer.break_id if to_sentence_end else -1

        def is_open(node: Node, index: int) -> bool:
            return self.goes_on(node) and (node.token != stop or node is starts[index])

        for step in range(self.settings.max_out_len):
            tokens = [_padded([node.token for node in beams[index]], size) for index in active]
            short = [starts[index].length + step < self.settings.min_out_len for index in active]
            proposals = self._propose(decoding, tokens, short)
            parents, rows = [], []
            for row, (index, proposed) in enumerate(zip(active, proposals, strict=True)):
                opened = [is_open(node, index) for node in beams[index]]
                beams[index], origins = self._advance(beams[index], opened, *proposed)
                if any(is_open(node, index) for node in beams[index]):
                    rows.append(row)
                    parents += [row * size + origin for origin in _padded(origins, size)]
            if not rows:
                break
            left = paddle.to_tensor(rows) if len(rows) < len(active) else None
            decoding.reorder(paddle.to_tensor(parents), left)
            active = [active[row] for row in rows]
        return [beam[0] for beam in beams]

    def unwind(self, last: Node) -> Hypothesis:
        nodes, node = [], last
        while node.parent is not None:
            nodes.append(node)
            node = node.parent
        nodes.reverse()
        ids = [node.token for node in nodes if node.token != self.end_id]
        attention = np.array([node.attention for node in nodes])
        return Hypothesis(ids, last.score, attention[: len(ids)])

    def _propose(
        self, decoding: Decoding, tokens: list[list[int]], too_short: list[bool]
    ) -> list[tuple[Any, Any, Array]]:
        """For each cluster and beam: the likeliest ids, their log-probabilities, the attention."""
        logits, attention = decoding.step(paddle.to_tensor(tokens))
        count = min(self.settings.beam_size, logits.shape[-1] - 1)
        if any(too_short) and not all(too_short):
            logits[..., self.end_id] += paddle.to_tensor(too_short, "float32")[:, None] * MASKED
        banned = self.end_id if all(too_short) else None
        log_probs, ids = kernels.top_log_probs(logits, count, banned)
        on_host = ids.numpy().tolist(), log_probs.numpy().tolist(), attention.numpy()
        return list(zip(*on_host, strict=True))

    def _advance(
        self,
        beam: list[Node],
        opened: list[bool],
        ids: list[list[int]],
        log_probs: list[list[float]],
        attention: Array,
    ) -> tuple[list[Node], list[int]]:
        """The next beam, best first, and the place in this one that each hypothesis came from."""
        candidates: list[tuple[float, float, int, int]] = []
        for origin, node in enumerate(beam):
            if not opened[origin]:  # a finished hypothesis competes with its old score
                candidates.append((node.score, node.log_prob, origin, node.token))
                continue
            penalty = length_penalty(node.length, self.settings.len_penalty)
            for token, log_prob in zip(ids[origin], log_probs[origin], strict=True):
                total = node.log_prob + log_prob
                for rule, state in zip(self.rules, node.rule_states, strict=True):
                    total += rule.adjustment(state, token)
                candidates.append((total / penalty, total, origin, token))
        candidates.sort(key=lambda candidate: -candidate[0])

        chosen, origins = [], []
        for score, total, origin, token in candidates[: self.settings.beam_size]:
            node = beam[origin]
            if opened[origin]:
                pairs = zip(self.rules, node.rule_states, strict=True)
                states = tuple(rule.advance(state, token) for rule, state in pairs)
                node = Node(node, token, node.length + 1, total, score, attention[origin], states)
            chosen.append(node)
            origins.append(origin)
        return chosen, origins


def _padded(values: Sequence[int], size: int) -> list[int]:
    """A beam that is not full yet repeats its first hypothesis."""
    return [*values, *[values[0]] * (size - len(values))]
