"""Against a scripted model, and a search that is written for plainness alone."""

from types import SimpleNamespace

import numpy as np
import paddle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax

from graphsum.search import BeamSearch
from graphsum.search.trigrams import PENALTY, TrigramBlocking
from graphsum.settings.search import SearchSettings
from graphsum.text.tokenizer import WordRole

PIECES = ["<S>", "</S>", "▁a", "▁b", "c", "-"]
START, END, A, B, C, HYPHEN = range(len(PIECES))
ROLES = [WordRole.EXTENDS] * 2 + [WordRole.STARTS] * 2 + [WordRole.EXTENDS, WordRole.SEPARATES]
TOKENIZER = SimpleNamespace(start_id=START, end_id=END, word_roles=lambda: ROLES)


class Scripted:
    """`script(cluster, ids)` gives the logits. The attention is the last id that was read."""

    def __init__(self, script, clusters):
        self.script, self.clusters, self.pasts = script, list(range(clusters)), None

    def step(self, tokens):
        read = tokens.numpy()[..., None]
        if self.pasts is not None:
            read = np.concatenate([self.pasts.reshape(*tokens.shape, -1), read], -1)
        self.pasts = read
        rows = zip(self.clusters, read.tolist(), strict=True)
        logits = [[self.script(cluster, ids[1:]) for ids in beam] for cluster, beam in rows]
        return paddle.to_tensor(np.float32(logits)), paddle.to_tensor(np.float32(read[..., -1:]))

    def reorder(self, parents, clusters):
        self.pasts = self.pasts.reshape(-1, self.pasts.shape[-1])[parents.numpy()]
        if clusters is not None:
            self.clusters = [self.clusters[row] for row in clusters.tolist()]


def search(script, clusters=1, **values):
    return BeamSearch(SearchSettings(**values), TOKENIZER)(
        Scripted(script, clusters), [[]] * clusters
    )


def repeats_a_trigram(ids):
    words = "".join(PIECES[i] for i in ids).replace("-", " ").replace("▁", " ▁").split()
    trigrams = [words[i : i + 3] for i in range(len(words) - 2)]
    return bool(trigrams) and trigrams[-1] in trigrams[:-1]


def plain_search(script, cluster, rules):
    beam = [(0.0, 0.0, [])]
    for step in range(rules.max_out_len):
        candidates = [entry for entry in beam if entry[2][-1:] == [END]]
        for _, total, ids in (entry for entry in beam if entry[2][-1:] != [END]):
            logits = np.array(script(cluster, ids))
            if step < rules.min_out_len:
                logits[END] = -np.inf
            for token in np.argsort(-logits)[: rules.beam_size].tolist():
                blocked = rules.block_trigram and repeats_a_trigram([START, *ids, token])
                new = total + log_softmax(logits)[token] - PENALTY * blocked
                candidates.append((new / ((6 + step) / 6) ** rules.len_penalty, new, [*ids, token]))
        beam = sorted(candidates, reverse=True)[: rules.beam_size]
    return [token for token in beam[0][2] if token != END], beam[0][0]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.integers(0, 999),
    st.fixed_dictionaries(
        {
            "beam_size": st.integers(1, 5),
            "len_penalty": st.sampled_from([0, 0.6, 2]),
            "min_out_len": st.integers(0, 10),
            "max_out_len": st.integers(10, 14),
            "block_trigram": st.booleans(),
        }
    ),
)
def test_batched_search_equals_the_plain_one(seed, values):
    def script(cluster, ids):
        noise = np.random.default_rng([seed, cluster, len(ids), *ids]).normal(size=len(PIECES))
        return noise + np.array([-3, 0, 2, 1, 0, 0])

    for cluster, found in enumerate(search(script, 3, **values)):
        ids, score = plain_search(script, cluster, SearchSettings(**values))
        assert (found.ids, found.score) == (ids, pytest.approx(score, abs=1e-4))
        assert found.attention[:, 0].tolist() == [START, *ids][:-1]


def test_a_wider_beam_finds_what_greed_misses():
    def script(_, ids):
        table = {(): {A: 0.6, B: 0.4}, (A,): {A: 0.4, B: 0.3, END: 0.3}}
        likely = table.get(tuple(ids), {END: 1})
        return np.log([likely.get(token, 1e-9) for token in range(len(PIECES))])

    assert search(script, beam_size=1)[0].ids == [A, A]
    for beam_size in (2, 50):
        (best,) = search(script, beam_size=beam_size, len_penalty=0, max_out_len=5)
        assert (best.ids, best.score) == ([B], pytest.approx(np.log(0.4), abs=1e-5))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([A, A, A, B, C, HYPHEN]), min_size=8, max_size=30))
def test_blocking_equals_a_search_through_the_words(tokens):
    rule, ids = TrigramBlocking(TOKENIZER), []
    state = rule.start()
    for token in [START, *tokens]:
        for proposal in range(len(PIECES)):
            assert rule.adjustment(state, proposal) == -PENALTY * repeats_a_trigram(
                [*ids, proposal]
            )
        state, ids = rule.advance(state, token), [*ids, token]
