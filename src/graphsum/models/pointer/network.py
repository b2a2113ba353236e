"""The pointer-generator of See et al. 2017: LSTMs whose attention also copies."""

from collections.abc import Sequence
from typing import NamedTuple

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from graphsum import kernels
from graphsum.data.batching import Array, SourceBatch, TargetBatch
from graphsum.data.example import Example
from graphsum.data.windows import one_sequence
from graphsum.kernels.layout import padding_bias, size, unpack
from graphsum.models.contract import Decoding, Step, SummaryModel
from graphsum.models.copying import Mixture
from graphsum.models.embeddings import WordEmbedding
from graphsum.models.layers import Linear
from graphsum.models.pointer.settings import PointerSettings
from graphsum.models.recurrent import BiLstm, Lstm, LstmState
from graphsum.text import Tokenizer


class PointerMemory(NamedTuple):
    """Every tensor starts with [clusters, tokens]."""

    states: Tensor
    keys: Tensor
    padding: Tensor
    ids: Tensor
    owners: Tensor  # [clusters, tokens, paragraphs], one-hot
    sentences: tuple[Tensor, ...] = ()  # Hi-MAP's, which start with [clusters, sentences]

    def of_clusters(self, clusters: Tensor) -> "PointerMemory":
        states, keys, padding, ids, owners, *sentences = (
            paddle.gather(tensor, clusters) for tensor in (*self[:-1], *self.sentences)
        )
        return PointerMemory(states, keys, padding, ids, owners, tuple(sentences))


class PointerGenerator(SummaryModel):
    settings: PointerSettings

    def __init__(self, settings: PointerSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.traceable = False  # its LSTMs need to know the batch's shape
        width, narrow = settings.hidden_size, settings.embedding_size
        self.words = WordEmbedding.from_scratch(settings, tokenizer, narrow)
        self.encoder = BiLstm(narrow, width)
        self.bridge = Linear(width, width)
        self.decoder = Lstm(narrow, width)
        self.query, self.key = Linear(width, width), Linear(width, width, bias=False)
        self.energy = self.create_parameter([width, 1])
        self.output = Linear(2 * width, narrow)
        self.switch = Linear(2 * width + narrow, 1)

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        return one_sequence(examples, self.settings, self.settings.max_src_len)

    def log_probs(
        self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]
    ) -> tuple[Tensor, Tensor]:
        memory, state = self.build_memory(source)
        words = self._drop(self.words(target.inputs))
        features, _, mixture = self.attend(self.decoder(words, state)[0], words, memory)
        at_label, mean = self.words.log_probs(features, target.labels)
        return mixture.at_labels(at_label, target.labels), mean

    def encode(self, source: SourceBatch[Tensor]) -> Decoding:
        return PointerDecoding(self, *self.build_memory(source))

    def build_memory(self, source: SourceBatch[Tensor]) -> tuple[PointerMemory, LstmState]:
        grid, lengths = source.cluster_grid, source.lengths.sum(1)
        ids, paragraphs = (
            unpack(values.unsqueeze(-1), grid) for values in (source.tokens, source.paragraphs)
        )
        states, last = self.encoder(self._drop(self.words(ids.squeeze(-1))), lengths)
        owners = (paragraphs == paddle.arange(size(source.lengths, 1))).astype("float32")
        padding = padding_bias(lengths, size(grid, 1))
        memory = PointerMemory(states, self.key(states), padding, ids.squeeze(-1), owners)
        return memory, self.decoder.start(paddle.tanh(self.bridge(last)))

    def attention_scores(self, states: Tensor, memory: PointerMemory) -> Tensor:
        scores = kernels.additive_scores(self.query(states), memory.keys, self.energy.flatten())
        return scores + memory.padding.unsqueeze(1)

    def attend(
        self, states: Tensor, words: Tensor, memory: PointerMemory
    ) -> tuple[Tensor, Tensor, Mixture]:
        """What the vocabulary is scored from, the attention, and how the model copies."""
        weights = F.softmax(self.attention_scores(states, memory))
        joined = self._drop(paddle.concat([states, weights @ memory.states], -1))
        generate = F.sigmoid(self.switch(paddle.concat([joined, words], -1)))
        mixture = Mixture(generate, (1 - generate) * weights, memory.ids.unsqueeze(1))
        return self.output(joined), weights, mixture

    def _drop(self, states: Tensor) -> Tensor:
        return kernels.dropout(states, self.settings.hidden_dropout_prob * self.training)


class PointerDecoding:
    def __init__(self, model: PointerGenerator, memory: PointerMemory, state: LstmState) -> None:
        self.model, self.memory, self.past = model, memory, state
        self.started = False

    def step(self, tokens: Tensor) -> Step:
        model, (clusters, beams) = self.model, tokens.shape
        if not self.started:
            self.past = self.past.of_rows(paddle.arange(clusters).repeat_interleave(beams))
            self.started = True
        words = model.words(tokens)
        states, self.past = model.decoder(words.reshape([-1, 1, words.shape[-1]]), self.past)
        states = states.reshape([-1, beams, model.decoder.width])
        features, weights, mixture = model.attend(states, words, self.memory)
        logits = mixture.at_all_ids(model.words.logits(features))
        return Step(logits, weights @ self.memory.owners)

    def reorder(self, parents: Tensor, clusters: Tensor | None) -> None:
        self.past = self.past.of_rows(parents)
        if clusters is not None:
            self.memory = self.memory.of_clusters(clusters)
