"""Summaries that follow one path and never compete: samples, and given summaries to score.

Both add up the log-probabilities that beam search does, so all three give a summary one score.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain

import numpy as np
import paddle

from graphsum.data.batching import Array
from graphsum.models.contract import Decoding
from graphsum.search.beam import BeamSearch, Hypothesis, Node, length_penalty
from graphsum.settings.run import SamplingSettings

MOST_DRAWS = 100  # for one id, while the rules forbid what is drawn


class Walk(ABC):
    """A summary that grows by one id a step. A subclass says which."""

    def __init__(self, search: BeamSearch, least: int) -> None:
        self._search, self._least = search, least
        self.written: list[int] = []  # with </S>, once it has ended
        self.log_prob = 0.0
        self._attention: list[Array] = []

    @property
    def last(self) -> int:
        return self.written[-1] if self.written else self._search.start_id

    @abstractmethod
    def goes_on(self) -> bool: ...

    @abstractmethod
    def _choose(self, log_probs: Array) -> int: ...

    def _may_end(self) -> bool:
        return len(self.written) >= self._least

    def advance(self, logits: Array, attention: Array) -> None:
        logits = logits.astype(np.float64)
        if not self._may_end():
            logits[self._search.end_id] = -np.inf
        log_probs = _log_softmax(logits)
        self.written.append(self._choose(log_probs))
        self.log_prob += float(log_probs[self.last])
        self._attention.append(attention)

    def hypothesis(self) -> Hypothesis:
        ids = [token for token in self.written if token != self._search.end_id]
        penalty = length_penalty(len(self.written) - 1, self._search.settings.len_penalty)
        return Hypothesis(ids, self.log_prob / penalty, np.stack(self._attention)[: len(ids)])


class Given(Walk):
    """It writes `tokens`. If they end before `least`, the end is allowed at that one step."""

    def __init__(self, search: BeamSearch, least: int, tokens: Sequence[int]) -> None:
        super().__init__(search, least)
        self._tokens = tokens

    def goes_on(self) -> bool:
        return len(self.written) < len(self._tokens)

    def _choose(self, log_probs: Array) -> int:
        return self._tokens[len(self.written)]

    def _may_end(self) -> bool:
        return super()._may_end() or self._tokens[len(self.written)] == self._search.end_id


class Sample(Walk):
    """It draws each id among those that the search's rules allow. `seed` decides all its draws."""

    def __init__(
        self, search: BeamSearch, start: Node, sampling: SamplingSettings, seed: Sequence[int]
    ) -> None:
        super().__init__(search, start.min_length)
        self._sampling, self._random = sampling, np.random.default_rng(seed)
        self._rule_states = list(zip(search.rules, start.rule_states, strict=True))

    def goes_on(self) -> bool:
        is_cut = len(self.written) >= self._search.settings.max_out_len
        return self.last != self._search.end_id and not is_cut

    def _choose(self, log_probs: Array) -> int:
        log_probs = log_probs[: self._search.tokenizer.size]  # a model may pad its vocabulary
        tempered = (log_probs - log_probs.max()) / self._sampling.sampling_temperature
        likeliest = np.argsort(-log_probs)[: np.isfinite(log_probs).sum()]
        kept = likeliest[: self._sampling.sampling_top_k]
        if self._sampling.sampling_top_p < 1:
            shares = np.exp(_log_softmax(tempered[kept])).cumsum()
            kept = kept[: np.searchsorted(shares, self._sampling.sampling_top_p) + 1]
        # With Gumbel noise, the order is that of draws without replacement. Each id has its own
        # noise, so the rounding that differs between batches matters only in a near tie.
        noisy = tempered + self._random.gumbel(size=len(tempered))
        drawn = kept[np.argsort(-noisy[kept])]
        tries = chain(drawn[:MOST_DRAWS].tolist(), likeliest[:MOST_DRAWS].tolist())
        token = next(filter(self._is_allowed, tries), int(drawn[0]))
        self._rule_states = [(rule, rule.advance(was, token)) for rule, was in self._rule_states]
        return token

    def _is_allowed(self, token: int) -> bool:
        return not any(rule.adjustment(state, token) for rule, state in self._rule_states)


def _log_softmax(logits: Array) -> Array:
    """SciPy's would add a fifth of a second to every start."""
    shifted = logits - logits.max()
    return shifted - np.log(np.exp(shifted).sum())


def walk(decoding: Decoding, clusters: Sequence[Sequence[Walk]]) -> None:
    """Take every walk to its end. Each encoded cluster has equally many."""
    size = len(clusters[0])
    while True:
        tokens = [[one.last for one in walks] for walks in clusters]
        logits, attention = (part.numpy() for part in decoding.step(paddle.to_tensor(tokens)))
        for row, walks in enumerate(clusters):
            for place, one in enumerate(walks):
                if one.goes_on():
                    one.advance(logits[row, place], attention[row, place])
        rows = [row for row, walks in enumerate(clusters) if any(one.goes_on() for one in walks)]
        if not rows:
            return
        parents = [row * size + place for row in rows for place in range(size)]
        left = paddle.to_tensor(rows) if len(rows) < len(clusters) else None
        decoding.reorder(paddle.to_tensor(parents), left)
        clusters = [clusters[row] for row in rows]
