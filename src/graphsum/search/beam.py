"""Batched beam search, step for step as the 2020 release runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import paddle
from paddle import Tensor

from graphsum import kernels
from graphsum.data.batching import Array
from graphsum.extractive import Passage
from graphsum.extractive.salience import SalienceModel
from graphsum.models.contract import Decoding, TraceableDecoding
from graphsum.search.bigrams import BigramReward
from graphsum.search.rules import VETOES, SourceIds, chosen_rules
from graphsum.search.static import StaticStep
from graphsum.search.steps import Move, Proposals, eager_step
from graphsum.settings.search import Lengths, SearchSettings
from graphsum.text import Tokenizer

SPARE_PROPOSALS = 5  # of each hypothesis, beyond the beam size, when rules may refuse the likeliest

# Its score negated, its number (which breaks ties), its log-probability, its origin, its token.
Candidate = tuple[float, int, float, int, int]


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
    rule_states: tuple[Any, ...]
    attention_row: int = -1  # of its last token, among those of all steps, which stay on the device
    attention: Array | None = None  # of all its tokens; only in the nodes that `extend` returns
    min_length: int = 0  # of the summary; likewise, and in a first node


def length_penalty(step: int, exponent: float) -> float:
    return float(((6 + step) / 6) ** exponent)


class BeamSearch:
    def __init__(
        self, settings: SearchSettings, tokenizer: Tokenizer, salience: SalienceModel | None = None
    ) -> None:
        self.settings, self.tokenizer = settings, tokenizer
        self.start_id, self.end_id = tokenizer.start_id, tokenizer.end_id
        self.rules = list(chosen_rules(settings, tokenizer, salience))
        self._vetoes = [pair for pair in enumerate(self.rules) if isinstance(pair[1], VETOES)]
        self._rewards = [pair for pair in enumerate(self.rules) if pair not in self._vetoes]
        self._graphs: dict[tuple[object, int], StaticStep] = {}  # by model and beam size

    def __call__(
        self,
        decoding: Decoding,
        sources: Sequence[SourceIds],
        passages: Sequence[Sequence[Passage]] = (),
        lengths: Lengths | None = None,
    ) -> list[Hypothesis]:
        """The best hypothesis of each encoded cluster. `lengths` replace those of the settings."""
        return [best for (best,) in self.n_best(decoding, sources, passages, lengths, 1)]

    def n_best(
        self,
        decoding: Decoding,
        sources: Sequence[SourceIds],
        passages: Sequence[Sequence[Passage]],
        lengths: Lengths | None,
        count: int,
    ) -> list[list[Hypothesis]]:
        """The first `count` of each cluster's last beam."""
        least, most = lengths or self.settings.lengths()
        beams = self.extend(decoding, self.first_nodes(sources, passages, least), most, count)
        return [list(map(self.unwind, beam)) for beam in beams]

    def first_nodes(
        self, sources: Sequence[SourceIds], passages: Sequence[Sequence[Passage]], least: int
    ) -> list[Node]:
        clusters = zip(sources, passages or [()] * len(sources), strict=True)
        return [self._first_node(source, own, least) for source, own in clusters]

    def _first_node(self, source: SourceIds, passages: Sequence[Passage], least: int) -> Node:
        states = (rule.advance(rule.start(source, passages), self.start_id) for rule in self.rules)
        share = self.settings.min_out_share
        least = min(least, round(share * sum(map(len, source)))) if share else least
        return Node(None, self.start_id, 0, 0.0, 0.0, tuple(states), min_length=least)

    def aimed_at(self, node: Node, source: SourceIds) -> Node:
        """The same hypothesis, rewarded from here on for the bigrams of `source`."""
        states = list(node.rule_states)
        for index, rule in enumerate(self.rules):
            if isinstance(rule, BigramReward):
                states[index] = rule.start(source)
                for token in [self.start_id, *self.unwind(node).ids]:
                    states[index] = rule.advance(states[index], token)
        return node._replace(rule_states=tuple(states))

    def goes_on(self, node: Node, most: int) -> bool:
        return node.token != self.end_id and node.length < most

    def extend(
        self,
        decoding: Decoding,
        starts: Sequence[Node],
        most: int,
        count: int = 1,
        to_sentence_end: bool = False,
    ) -> list[list[Node]]:
        """The best ways to go on from each node. `decoding` has read all but their last tokens."""
        size, beams = self.settings.beam_size, [[node] for node in starts]
        active, stop = list(range(len(starts))), self.tokenizer.break_id if to_sentence_end else -1

        def is_open(node: Node, index: int) -> bool:
            return self.goes_on(node, most) and (node.token != stop or node is starts[index])

        history: list[Tensor] = []  # each step's attention
        parents, left, attended = None, None, 0
        for step in range(most):
            tokens = [_padded([node.token for node in beams[index]], size) for index in active]
            short = [starts[index].length + step < starts[index].min_length for index in active]
            log_probs, ids, attention = self._propose(decoding, Move(tokens, short, parents, left))
            history.append(attention)
            proposals = zip(active, ids.numpy().tolist(), log_probs.numpy().tolist(), strict=True)
            parents, rows = [], []
            for row, (index, *proposed) in enumerate(proposals):
                opened = [is_open(node, index) for node in beams[index]]
                beams[index], origins = self._advance(beams[index], opened, attended, *proposed)
                attended += size
                if any(is_open(node, index) for node in beams[index]):
                    rows.append(row)
                    parents += [row * size + origin for origin in _padded(origins, size)]
            if not rows:
                break
            left = rows if len(rows) < len(active) else None
            active = [active[row] for row in rows]
        beams = [beam[:count] for beam in beams]
        firsts = [start for start, beam in zip(starts, beams, strict=True) for _ in beam]
        ends = iter(_with_attention(firsts, list(chain(*beams)), history))
        return [[next(ends) for _ in beam] for beam in beams]

    def unwind(self, last: Node) -> Hypothesis:
        ids = [node.token for node in _path(last) if node.token != self.end_id]
        attention = np.zeros((0, 0), np.float32) if last.attention is None else last.attention
        return Hypothesis(ids, last.score, attention[: len(ids)])

    def _propose(self, decoding: Decoding, move: Move) -> Proposals:
        """The first step makes the caches, so like the encoder it runs outside the graph."""
        count = self.settings.beam_size + SPARE_PROPOSALS * self.settings.constrains()
        if not (move.parents and kernels.traceable() and isinstance(decoding, TraceableDecoding)):
            return eager_step(decoding, move, self.end_id, count)
        key = decoding.model, self.settings.beam_size
        if key not in self._graphs:
            self._graphs[key] = StaticStep(decoding, self.settings.beam_size, self.end_id, count)
        return self._graphs[key](decoding, move)

    def _advance(
        self,
        beam: list[Node],
        opened: list[bool],
        first_row: int,
        ids: list[list[int]],
        log_probs: list[list[float]],
    ) -> tuple[list[Node], list[int]]:
        """The next beam, best first, and the place in this one that each hypothesis came from."""
        candidates: list[Candidate] = []
        for origin, node in enumerate(beam):
            if not opened[origin]:  # a finished hypothesis competes with its old score
                candidates.append((-node.score, len(candidates), node.log_prob, origin, node.token))
                continue
            penalty = length_penalty(node.length, self.settings.len_penalty)
            rewards = [(rule.adjustment, node.rule_states[at]) for at, rule in self._rewards]
            for token, log_prob in zip(ids[origin], log_probs[origin], strict=True):
                total = node.log_prob + log_prob
                for adjustment, state in rewards:
                    total += adjustment(state, token)
                candidates.append((-total / penalty, len(candidates), total, origin, token))

        chosen, origins = [], []
        for cost, _, total, origin, token in self._best(candidates, beam, opened):
            node = beam[origin]
            if opened[origin]:
                pairs = zip(self.rules, node.rule_states, strict=True)
                states = tuple(rule.advance(state, token) for rule, state in pairs)
                node = Node(node, token, node.length + 1, total, -cost, states, first_row + origin)
            chosen.append(node)
            origins.append(origin)
        return chosen, origins

    def _best(
        self, candidates: list[Candidate], beam: list[Node], opened: list[bool]
    ) -> list[Candidate]:
        """Rules that only forbid are asked about the best candidates alone, until enough pass."""
        passed, refused = list[Candidate](), list[Candidate]()
        for candidate in sorted(candidates):
            _, number, total, origin, token = candidate
            node, lowered = beam[origin], total
            for at, rule in self._vetoes if opened[origin] else ():
                lowered += rule.adjustment(node.rule_states[at], token)
            if lowered == total:
                passed.append(candidate)
            else:
                penalty = length_penalty(node.length, self.settings.len_penalty)
                refused.append((-lowered / penalty, number, lowered, origin, token))
            if len(passed) == self.settings.beam_size:
                break
        return sorted(passed + refused)[: self.settings.beam_size]


def _path(last: Node, after: int = 0) -> list[Node]:
    """The nodes that lead to `last`, from the one after that many tokens."""
    nodes, node = [], last
    while node.parent is not None and node.length > after:
        nodes.append(node)
        node = node.parent
    return nodes[::-1]


def _with_attention(starts: Sequence[Node], ends: list[Node], history: list[Tensor]) -> list[Node]:
    """Fetch the attention of the winners alone, in one transfer."""
    paths = [_path(end, start.length) for start, end in zip(starts, ends, strict=True)]
    rows = paddle.to_tensor([node.attention_row for path in paths for node in path])
    fetched = paddle.gather(paddle.concat(history).flatten(0, 1), rows).numpy()
    parts = np.split(fetched, np.cumsum([len(path) for path in paths[:-1]], dtype=int))
    return [
        end._replace(
            attention=new if start.attention is None else np.vstack([start.attention, new]),
            min_length=start.min_length,
        )
        for start, end, new in zip(starts, ends, parts, strict=True)
    ]


def _padded(values: Sequence[int], size: int) -> list[int]:
    """A beam that is not full yet repeats its first hypothesis."""
    return [*values, *[values[0]] * (size - len(values))]
