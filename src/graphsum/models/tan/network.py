"""The whole network. A summary's sentences each begin with <S> or <Q>, the token before them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import Array, SourceBatch, TargetBatch
from graphsum.kernels.layout import unpack
from graphsum.models.contract import SentenceDecoding, Step, SummaryModel
from graphsum.models.embeddings import WordEmbedding
from graphsum.models.layers import Linear
from graphsum.models.recurrent import Lstm, LstmState, at_end
from graphsum.models.tan import equations
from graphsum.models.tan.settings import TanSettings
from graphsum.text import Tokenizer


class EncodedDocument(NamedTuple):
    sentences: Tensor  # [rows, sentences, width]: h_i
    present: Tensor  # [rows, sentences]
    vector: Tensor  # [rows, width]

    def of_rows(self, rows: Tensor) -> "EncodedDocument":
        return EncodedDocument(*(paddle.gather(tensor, rows) for tensor in self))

    def uniform(self) -> Tensor:
        return self.present / self.present.sum(-1, keepdim=True)


class Plan(NamedTuple):
    """What the sentence level decides for each summary sentence: [rows, steps, …]."""

    topic: Tensor  # h'_j
    context: Tensor
    attention: Tensor
    rank: Tensor


class SentenceAttention(nn.Layer):
    def __init__(self, settings: TanSettings) -> None:
        super().__init__()
        self.relation = Linear(settings.hidden_size, settings.hidden_size, bias=False)  # M
        self.settings = settings

    def forward(
        self, topics: Tensor, sentences: Tensor, present: Tensor, before: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The attention and the rank of each source sentence, [rows, steps, sentences].

        `topics` is [rows, steps, width]. `before` is the rank at the step before the first.
        """
        if self.settings.graph_attention:
            edges = equations.sentence_graph(topics, sentences, present, self.relation)
            scores = equations.pagerank(
                equations.transitions(edges), self.settings.pagerank_damping
            )
            rank = equations.sentence_ranks(scores, present)
        else:
            rank = equations.softmax_attention(topics, sentences, present, self.relation)
        if not self.settings.distraction:
            return rank, rank
        earlier = paddle.concat([before.unsqueeze(1), rank], 1)[:, :-1]
        return equations.distracted(rank, earlier), rank


class Tan(SummaryModel):
    def __init__(self, settings: TanSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.traceable = False  # where the sentences lie depends on the ids
        width, narrow = settings.hidden_size, settings.embedding_size
        self.words = WordEmbedding.from_scratch(settings, tokenizer, narrow)
        self.word_encoder = Lstm(narrow, width, settings.enc_word_layers)
        self.sentence_encoder = Lstm(width, width)
        self.sentence_decoder = Lstm(width, width)
        self.attention = SentenceAttention(settings)
        self.word_decoder = Lstm(narrow + width, width, settings.dec_graph_layers)
        self.output = Linear(2 * width, narrow)

    def log_probs(
        self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]
    ) -> tuple[Tensor, Tensor]:
        inputs = target.inputs.numpy()
        grid, lengths, slots = _sentence_grid(inputs, target.weights.numpy() > 0, self._breaks)
        ids, rows = paddle.to_tensor(grid), np.flatnonzero(lengths)
        document = self.document(source)
        plan, _ = self.planned(document, ids, paddle.to_tensor(lengths))
        topics, contexts, ids = (
            paddle.gather(tensor.flatten(0, 1), paddle.to_tensor(rows))
            for tensor in (plan.topic, plan.context, ids)
        )
        features, _ = self.written(ids, contexts, self.word_decoder.start(topics))
        features = unpack(features.flatten(0, 1), paddle.to_tensor(slots))
        return self.words.log_probs(features, target.labels)

    def encode(self, source: SourceBatch[Tensor]) -> SentenceDecoding:
        return TanDecoding(self, self.document(source))

    def document(self, source: SourceBatch[Tensor]) -> EncodedDocument:
        ids = unpack(source.tokens.unsqueeze(-1), source.grid).squeeze(-1)
        sentences, _ = self.sentence_encoder(self._vectors(ids, source.lengths))
        present = source.lengths > 0
        vector = at_end(sentences, present.astype("int64").sum(1))
        return EncodedDocument(sentences, present.astype("float32"), vector)

    def planned(
        self, document: EncodedDocument, ids: Tensor, lengths: Tensor
    ) -> tuple[Plan, LstmState]:
        """For each sentence of [rows, sentences, words], from those before it."""
        said = paddle.concat([document.vector.unsqueeze(1), self._vectors(ids, lengths)], 1)
        state = self.sentence_decoder.start(document.vector)
        return self.next_plan(document, paddle.assign(said[:, :-1]), state, document.uniform())

    def next_plan(
        self, document: EncodedDocument, said: Tensor, state: LstmState, rank: Tensor
    ) -> tuple[Plan, LstmState]:
        topics, state = self.sentence_decoder(said, state)
        attention, rank = self.attention(topics, document.sentences, document.present, rank)
        return Plan(topics, attention @ document.sentences, attention, rank), state

    def written(self, ids: Tensor, context: Tensor, state: LstmState) -> tuple[Tensor, LstmState]:
        """What the vocabulary is scored from, after each of [sentences, words]."""
        context = context.unsqueeze(1).expand([-1, ids.shape[1], -1])
        states, state = self.word_decoder(paddle.concat([self._embedded(ids), context], -1), state)
        return self.output(self._drop(paddle.concat([states, context], -1))), state

    @property
    def _breaks(self) -> list[int]:
        return [self.tokenizer.start_id, self.tokenizer.break_id]

    def _vectors(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """[rows, sentences, words] -> [rows, sentences, width]. Padding sentences are not run."""
        real = np.flatnonzero(lengths.numpy())
        real_ids, sizes = (
            paddle.gather(x.flatten(0, 1), paddle.to_tensor(real)) for x in (ids, lengths)
        )
        vectors = at_end(self.word_encoder(self._embedded(real_ids))[0], sizes)
        places = np.zeros(lengths.shape, np.int64)
        places.flat[real] = np.arange(len(real))
        return unpack(vectors, paddle.to_tensor(places))

    def _embedded(self, ids: Tensor) -> Tensor:
        return self._drop(self.words(ids))

    def _drop(self, states: Tensor) -> Tensor:
        return kernels.dropout(states, self.settings.hidden_dropout_prob * self.training)


def _sentence_grid(ids: Array, filled: Array, breaks: list[int]) -> tuple[Array, Array, Array]:
    """[rows, length] as [rows, sentences, words], and the sentences' lengths.

    Last comes each id's place in that grid, once its empty sentences are left out.
    """
    begins, steps = np.isin(ids, breaks) & filled, np.arange(ids.shape[1])
    sentence = begins.cumsum(1) - 1
    word = (steps - np.maximum.accumulate(steps * begins, 1)) * filled
    grid = np.zeros((len(ids), sentence.max() + 1, word.max() + 1), np.int64)
    lengths = np.zeros(grid.shape[:2], np.int64)
    places = np.nonzero(filled)[0], sentence[filled]
    grid[(*places, word[filled])] = ids[filled]
    np.add.at(lengths, places, 1)
    return grid, lengths, (begins.cumsum().reshape(ids.shape) - 1) * grid.shape[2] + word


class _Beams(NamedTuple):
    """A row for each hypothesis."""

    reader: LstmState  # the word encoder's, over the sentence so far
    planner: LstmState
    writer: LstmState
    plan: Plan  # of one step


class TanDecoding:
    def __init__(self, model: Tan, document: EncodedDocument) -> None:
        self.model, self.document = model, document  # a row for each cluster
        self.beams: _Beams | None = None
        self.opening: tuple[Plan, LstmState] | None = None  # set by `after`

    def after(
        self, clusters: Sequence[int], summaries: Sequence[Sequence[int]]
    ) -> tuple[SentenceDecoding, Array]:
        model, document = self.model, self.document.of_rows(paddle.to_tensor(clusters))
        ids = np.zeros((len(summaries), 1 + max(map(len, summaries))), np.int64)
        for row, summary in enumerate(summaries):
            ids[row, : 1 + len(summary)] = [model.tokenizer.start_id, *summary]
        filled = np.arange(ids.shape[1]) <= np.array([[len(summary)] for summary in summaries])
        grid, lengths, _ = _sentence_grid(ids, filled, model._breaks)
        assert lengths.all(), "the summaries must have equally many sentences"
        plan, state = model.planned(document, paddle.to_tensor(grid), paddle.to_tensor(lengths))
        resumed = TanDecoding(model, document)
        resumed.opening = Plan(*(paddle.assign(part[:, -1:]) for part in plan)), state
        return resumed, plan.attention[:, -1].numpy()

    def step(self, tokens: Tensor) -> Step:
        model, (clusters, size), ids = self.model, tokens.shape, tokens.reshape([-1, 1])
        owners = paddle.arange(clusters).repeat_interleave(size)
        if self.beams is None:
            opening = self.opening or self._first_plan()
            beams = _of_rows(self._opened(*opening), owners)
        else:
            beams, begins = self.beams, ids.flatten() == model.tokenizer.break_id
            if begins.any():
                beams = self._with_new_sentences(beams, begins, owners)
        features, writer = model.written(ids, beams.plan.context.squeeze(1), beams.writer)
        _, reader = model.word_encoder(model.words(ids), beams.reader)
        self.beams = beams._replace(reader=reader, writer=writer)
        logits = model.words.logits(features.reshape([clusters, size, -1]))
        return Step(logits, beams.plan.attention.reshape([clusters, size, -1]))

    def reorder(self, parents: Tensor, clusters: Tensor | None) -> None:
        assert self.beams is not None
        self.beams = _of_rows(self.beams, parents)
        if clusters is not None:
            self.document = self.document.of_rows(clusters)

    def _first_plan(self) -> tuple[Plan, LstmState]:
        model, document = self.model, self.document
        state = model.sentence_decoder.start(document.vector)
        return model.next_plan(document, document.vector.unsqueeze(1), state, document.uniform())

    def _opened(self, plan: Plan, planner: LstmState) -> _Beams:
        topic = plan.topic.squeeze(1)
        reader = self.model.word_encoder.start(paddle.zeros_like(topic))
        return _Beams(reader, planner, self.model.word_decoder.start(topic), plan)

    def _with_new_sentences(self, beams: _Beams, begins: Tensor, owners: Tensor) -> _Beams:
        said, rank = paddle.assign(beams.reader.hidden[:, -1:]), beams.plan.rank.squeeze(1)
        document = self.document.of_rows(owners)
        new = self._opened(*self.model.next_plan(document, said, beams.planner, rank))
        mask = begins.reshape([-1, 1, 1])
        return _Beams._make(
            type(fresh)(*(paddle.where(mask, *pair) for pair in zip(fresh, old, strict=True)))
            for fresh, old in zip(new, beams, strict=True)
        )


def _of_rows(beams: _Beams, rows: Tensor) -> _Beams:
    return _Beams._make(type(part)(*(paddle.gather(x, rows) for x in part)) for part in beams)
