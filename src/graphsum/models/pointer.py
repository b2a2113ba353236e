"""The pointer-generator (See et al. 2017), and Hi-MAP on top of it (Fabbri et al. 2019)."""

from collections.abc import Sequence
from typing import NamedTuple

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import Array, SourceBatch, TargetBatch
from graphsum.data.example import Example
from graphsum.data.windows import one_sequence
from graphsum.kernels.graph_attention import absent_paragraphs
from graphsum.kernels.layout import padding_bias, size, unpack
from graphsum.models.contract import Decoding, Step, SummaryModel
from graphsum.models.copying import TINY
from graphsum.models.layers import Linear
from graphsum.models.recurrent import BiLstm, Lstm, State, at_steps, narrow_words
from graphsum.settings.model import ModelSettings
from graphsum.text import Tokenizer

RELEVANCE = 0.5  # λ of maximal marginal relevance


class Memory(NamedTuple):
    """Every tensor starts with [clusters, tokens], or for Hi-MAP's with [clusters, sentences]."""

    states: Tensor
    keys: Tensor
    padding: Tensor
    ids: Tensor
    owners: Tensor  # [clusters, tokens, paragraphs], one-hot
    sentence_keys: Tensor
    sentence_bias: Tensor


class SentenceRanker(nn.Layer):
    """Hi-MAP's scores: a sentence's relevance to the decoder's state, less its redundancy."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = Lstm(width, width)
        self.relevance = Linear(width, width, bias=False)
        self.likeness = Linear(width, width, bias=False)

    def forward(self, states: Tensor, source: SourceBatch[Tensor]) -> tuple[Tensor, Tensor]:
        """Keys for the decoder's state, and the part of each score that does not depend on it."""
        sentences, _ = self.lstm(at_steps(states, paddle.clip(source.lengths.cumsum(1) - 1, min=0)))
        absent = absent_paragraphs(source)
        alike = paddle.tanh(paddle.matmul(self.likeness(sentences), sentences, transpose_y=True))
        steps = paddle.arange(size(source.lengths, 1))
        others = (steps != steps.unsqueeze(1)).astype("float32")
        redundancy = (F.softmax(alike + absent) * others).max(-1)
        bias = absent.squeeze(1) - (1 - RELEVANCE) * redundancy
        return RELEVANCE * self.relevance(sentences), bias


class PointerGenerator(SummaryModel):
    def __init__(self, settings: ModelSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.traceable = False  # the portable LSTM loops over the steps
        width, narrow = settings.hidden_size, settings.embedding_size
        self.words = narrow_words(settings, tokenizer)
        self.encoder = BiLstm(narrow, width)
        self.bridge = Linear(width, width)
        self.decoder = Lstm(narrow, width)
        self.query, self.key = Linear(width, width), Linear(width, width, bias=False)
        self.energy = self.create_parameter([width, 1])
        self.output = Linear(2 * width, narrow)
        self.switch = Linear(2 * width + narrow, 1)
        self.ranker = SentenceRanker(width) if settings.model_name == "himap" else None

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        return one_sequence(examples, self.settings)

    def log_probs(
        self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]
    ) -> tuple[Tensor, Tensor]:
        memory, state = self.remember(source)
        words = self._drop(self.words(target.inputs))
        features, weights, generate = self.attend(self.decoder(words, state)[0], words, memory)
        at_label, mean = self.words.log_probs(features, target.labels)
        same = (target.labels.unsqueeze(-1) == memory.ids.unsqueeze(1)).astype("float32")
        generate, copied = generate.squeeze(-1), (weights * same).sum(-1)
        return paddle.log(generate * at_label.exp() + (1 - generate) * copied + TINY), mean

    def encode(self, source: SourceBatch[Tensor]) -> Decoding:
        return _Decoding(self, *self.remember(source))

    def remember(self, source: SourceBatch[Tensor]) -> tuple[Memory, State]:
        grid, lengths = source.cluster_grid, source.lengths.sum(1)
        ids, paragraphs = (
            unpack(values.unsqueeze(-1), grid) for values in (source.tokens, source.paragraphs)
        )
        states, last = self.encoder(self._drop(self.words(ids.squeeze(-1))), lengths)
        owners = (paragraphs == paddle.arange(size(source.lengths, 1))).astype("float32")
        padding = padding_bias(lengths, size(grid, 1))
        ranked = self.ranker(states, source) if self.ranker else (padding, padding)
        memory = Memory(states, self.key(states), padding, ids.squeeze(-1), owners, *ranked)
        return memory, self.decoder.start(paddle.tanh(self.bridge(last)))

    def attend(
        self, states: Tensor, words: Tensor, memory: Memory
    ) -> tuple[Tensor, Tensor, Tensor]:
        """What the vocabulary is scored from, the attention, and the probability of generating."""
        scores = kernels.additive_scores(self.query(states), memory.keys, self.energy.flatten())
        scores = scores + memory.padding.unsqueeze(1)
        if self.ranker:  # adding scores multiplies their softmaxes, and renormalises
            ranks = paddle.matmul(states, memory.sentence_keys, transpose_y=True)
            ranks = ranks + memory.sentence_bias.unsqueeze(1)
            scores = scores + paddle.matmul(ranks, memory.owners, transpose_y=True)
        weights = F.softmax(scores)
        joined = self._drop(paddle.concat([states, weights @ memory.states], -1))
        generate = F.sigmoid(self.switch(paddle.concat([joined, words], -1)))
        return self.output(joined), weights, generate

    def _drop(self, states: Tensor) -> Tensor:
        return kernels.dropout(states, self.settings.hidden_dropout_prob * self.training)


class _Decoding:
    def __init__(self, model: PointerGenerator, memory: Memory, state: State) -> None:
        self.model, self.memory, self.state = model, memory, state

    def step(self, tokens: Tensor) -> Step:
        model, (clusters, beams) = self.model, tokens.shape
        if len(self.state.hidden) < clusters * beams:  # at the first step
            self.state = self.state.of_rows(paddle.arange(clusters).repeat_interleave(beams))
        words = model.words(tokens)
        states, self.state = model.decoder(words.reshape([clusters * beams, 1, -1]), self.state)
        states = states.reshape([clusters, beams, -1])
        features, weights, generate = model.attend(states, words, self.memory)
        ids, copy = self.memory.ids.unsqueeze(1), (1 - generate) * weights
        logits = kernels.with_copies(model.words.logits(features), generate, copy, ids)
        return Step(logits, weights @ self.memory.owners)

    def reorder(self, parents: Tensor, clusters: Tensor | None) -> None:
        self.state = self.state.of_rows(parents)
        if clusters is not None:
            self.memory = Memory(*(paddle.gather(tensor, clusters) for tensor in self.memory))
