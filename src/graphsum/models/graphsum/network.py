"""The whole network, under the contract of the trainer and the search."""

import paddle
from paddle import Tensor

from graphsum import kernels
from graphsum.data.batching import Source, Target
from graphsum.kernels.layout import size
from graphsum.models.contract import Decoding, Step, SummaryModel
from graphsum.models.copying import CONTEXT, Copier
from graphsum.models.graphsum.decoder import Decoder
from graphsum.models.graphsum.encoder import Encoder
from graphsum.models.layers import WordEmbedding
from graphsum.settings.model import ModelSettings


class GraphSum(SummaryModel):
    def __init__(self, settings: ModelSettings, vocabulary_size: int, pad_id: int) -> None:
        super().__init__()
        self.label_smoothing = settings.label_smooth_eps
        self.words = WordEmbedding(settings, vocabulary_size, pad_id)
        self.encoder = Encoder(settings)
        self.decoder = Decoder(settings)
        self.copier = Copier(settings.hidden_size) if settings.copy_mechanism else None

    def log_probs(self, source: Source[Tensor], target: Target[Tensor]) -> tuple[Tensor, Tensor]:
        encoded = self.encoder(self.words(source.tokens), source)
        memories = self.decoder.remember(encoded, source)
        steps = paddle.arange(size(target.inputs, 1))
        states, _ = self.decoder(self.words(target.inputs), steps, memories)
        at_label, mean = self.words.log_probs(states, target.labels)
        if self.copier is not None:
            memory = self.copier.remember(encoded.tokens, source)
            at_label = self.copier.mix_labels(
                at_label, states, target.inputs, target.labels, memory
            )
        return at_label, mean

    def encode(self, source: Source[Tensor]) -> Decoding:
        return _Decoding(self, source)


class _Decoding:
    def __init__(self, model: GraphSum, source: Source[Tensor]) -> None:
        encoded = model.encoder(model.words(source.tokens), source)
        self.model = model
        self.memories = model.decoder.remember(encoded, source)
        self.copy_memory = model.copier.remember(encoded.tokens, source) if model.copier else None
        self.cache = kernels.BeamCache(steps=len(model.decoder.positions))
        self.latest: list[Tensor] = []  # [hypotheses] each, the newest first
        self.time = paddle.zeros([1], "int64")

    def step(self, tokens: Tensor) -> Step:
        model = self.model
        states, beta = model.decoder(model.words(tokens), self.time, self.memories, self.cache)
        self.time = self.time + 1
        logits = model.words.logits(states)
        if model.copier and self.copy_memory:
            before = self.latest or [paddle.full_like(tokens, -1).flatten()] * CONTEXT
            self.latest = [tokens.flatten(), *before[:-1]]
            latest = [ids.reshape(tokens.shape) for ids in self.latest]
            logits = model.copier.mix_logits(logits, states, latest, self.copy_memory)
        return Step(logits, beta.mean(1))

    def reorder(self, parents: Tensor, clusters: Tensor | None) -> None:
        self.cache.reorder(parents)
        self.latest = [paddle.gather(ids, parents) for ids in self.latest]
        if clusters is not None:
            for memory in (*self.memories, self.copy_memory):
                if memory:
                    memory.keep(clusters)
