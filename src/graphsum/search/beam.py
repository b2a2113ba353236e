"""Batched beam search, step for step as the 2020 release runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import paddle

from graphsum import kernels
from graphsum.data.batching import Array
from graphsum.models.contract import Decoding
from graphsum.search.trigrams import TrigramBlocking
from graphsum.settings.model import SearchSettings
from graphsum.text import Tokenizer


class Rule(Protocol):
    """Adjusts proposals from an immutable state that it keeps for each hypothesis."""

    def start(self) -> Any: ...

    def advance(self, state: Any, token: int) -> Any: ...

    def adjustment(self, state: Any, token: int) -> float: ...


@dataclass(frozen=True)
class Hypothesis:
    ids: list[int]  # without <S> and </S>
    score: float
    attention: Array  # [ids, paragraphs of the batch]


class _Node(NamedTuple):
    """A hypothesis, as its last token and a link to the rest."""

    parent: "_Node | None"
    token: int
    log_prob: float
    score: float
    attention: Array | None
    rule_states: tuple[Any, ...]


def length_penalty(step: int, exponent: float) -> float:
    return float(((6 + step) / 6) ** exponent)


class BeamSearch:
    def __init__(self, settings: SearchSettings, tokenizer: Tokenizer) -> None:
        self.settings = settings
        self.start_id, self.end_id = tokenizer.start_id, tokenizer.end_id
        self.rules: list[Rule] = [TrigramBlocking(tokenizer)] if settings.block_trigram else []

    def __call__(self, decoding: Decoding, clusters: int) -> list[Hypothesis]:
        """The best hypothesis of each encoded cluster."""
        size = self.settings.beam_size
        states = tuple(rule.advance(rule.start(), self.start_id) for rule in self.rules)
        beams = [[_Node(None, self.start_id, 0.0, 0.0, None, states)] for _ in range(clusters)]
        active = list(range(clusters))
        for step in range(self.settings.max_out_len):
            tokens = [_padded([node.token for node in beams[index]], size) for index in active]
            proposals = self._propose(decoding, tokens, step)
            parents, rows = [], []
            for row, (index, proposed) in enumerate(zip(active, proposals, strict=True)):
                beams[index], origins = self._advance(beams[index], *proposed, step)
                if any(node.token != self.end_id for node in beams[index]):
                    rows.append(row)
                    parents += [row * size + origin for origin in _padded(origins, size)]
            if not rows:
                break
            left = paddle.to_tensor(rows) if len(rows) < len(active) else None
            decoding.reorder(paddle.to_tensor(parents), left)
            active = [active[row] for row in rows]
        return [self._unwind(beam[0]) for beam in beams]

    def _propose(
        self, decoding: Decoding, tokens: list[list[int]], step: int
    ) -> list[tuple[Any, Any, Array]]:
        """For each cluster and beam: the likeliest ids, their log-probabilities, the attention."""
        logits, attention = decoding.step(paddle.to_tensor(tokens))
        banned = self.end_id if step < self.settings.min_out_len else None
        count = min(self.settings.beam_size, logits.shape[-1] - 1)
        log_probs, ids = kernels.top_log_probs(logits, count, banned)
        on_host = ids.numpy().tolist(), log_probs.numpy().tolist(), attention.numpy()
        return list(zip(*on_host, strict=True))

    def _advance(
        self,
        beam: list[_Node],
        ids: list[list[int]],
        log_probs: list[list[float]],
        attention: Array,
        step: int,
    ) -> tuple[list[_Node], list[int]]:
        """The next beam, best first, and the place in this one that each hypothesis came from."""
        penalty = length_penalty(step, self.settings.len_penalty)
        candidates: list[tuple[float, float, int, int]] = []
        for origin, node in enumerate(beam):
            if node.token == self.end_id:  # a finished hypothesis competes with its old score
                candidates.append((node.score, node.log_prob, origin, node.token))
                continue
            for token, log_prob in zip(ids[origin], log_probs[origin], strict=True):
                total = node.log_prob + log_prob
                for rule, state in zip(self.rules, node.rule_states, strict=True):
                    total += rule.adjustment(state, token)
                candidates.append((total / penalty, total, origin, token))
        candidates.sort(key=lambda candidate: -candidate[0])

        chosen, origins = [], []
        for score, total, origin, token in candidates[: self.settings.beam_size]:
            node = beam[origin]
            if node.token != self.end_id:
                pairs = zip(self.rules, node.rule_states, strict=True)
                states = tuple(rule.advance(state, token) for rule, state in pairs)
                node = _Node(node, token, total, score, attention[origin], states)
            chosen.append(node)
            origins.append(origin)
        return chosen, origins

    def _unwind(self, last: _Node) -> Hypothesis:
        nodes, node = [], last
        while node.parent is not None:
            nodes.append(node)
            node = node.parent
        nodes.reverse()
        ids = [node.token for node in nodes if node.token != self.end_id]
        attention = np.array([node.attention for node in nodes])
        return Hypothesis(ids, last.score, attention[: len(ids)])


def _padded(values: Sequence[int], size: int) -> list[int]:
    """A beam that is not full yet repeats its first hypothesis."""
    return [*values, *[values[0]] * (size - len(values))]
