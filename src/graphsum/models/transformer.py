"""What every encoder-decoder Transformer does with its parts, under the contract."""

from typing import Any

import paddle
from paddle import Tensor

from graphsum import kernels
from graphsum.data.batching import SourceBatch, TargetBatch
from graphsum.kernels.layout import size
from graphsum.models.contract import Decoding, Step, SummaryModel
from graphsum.models.copying import CONTEXT, Copier
from graphsum.models.decoder import TransformerDecoder
from graphsum.models.embeddings import WordEmbedding
from graphsum.models.settings import TransformerSettings


class EncoderDecoder(SummaryModel):
    """`encoder(source, words)` gives an `Encoded`."""

    settings: TransformerSettings
    words: WordEmbedding
    encoder: Any
    decoder: TransformerDecoder
    copier: Copier | None
    decoder_start_id: int | None = None  # an id that the decoder reads before the start id

    def log_probs(
        self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]
    ) -> tuple[Tensor, Tensor]:
        encoded, inputs = self.encoder(source, self.words), target.inputs
        if self.decoder_start_id is not None:
            inputs = paddle.concat(
                [paddle.full_like(inputs[:, :1], self.decoder_start_id), inputs], 1
            )
        steps, memories = paddle.arange(size(inputs, 1)), self.decoder.build_memory(encoded, source)
        states, _ = self.decoder(self.words(inputs), steps, memories)
        if self.decoder_start_id is not None:
            states = states[:, 1:].contiguous() if paddle.in_dynamic_mode() else states[:, 1:]
        at_label, mean = self.words.log_probs(states, target.labels)
        if self.copier is not None:
            memory = self.copier.build_memory(encoded.tokens, source)
            at_label = self.copier.mix_labels(
                at_label, states, target.inputs, target.labels, memory
            )
        return at_label, mean

    def encode(self, source: SourceBatch[Tensor]) -> Decoding:
        return TransformerDecoding(self, source)


class TransformerDecoding:
    def __init__(self, model: EncoderDecoder, source: SourceBatch[Tensor]) -> None:
        encoded = model.encoder(source, model.words)
        self.model = model
        self.memories = model.decoder.build_memory(encoded, source, with_evidence=True)
        self.copy_memory = (
            model.copier.build_memory(encoded.tokens, source) if model.copier else None
        )
        self.cache = kernels.KeyValueCache(steps=model.settings.max_position_embeddings + 1)
        self.latest: list[Tensor] = []  # [hypotheses] each, the newest first
        self.time = paddle.zeros([1], "int64")
        self.decoder_start_id = model.decoder_start_id

    def step(self, tokens: Tensor) -> Step:
        model = self.model
        if self.decoder_start_id is not None:
            self._advance(paddle.full_like(tokens, self.decoder_start_id))
            self.cache.reorder(paddle.arange(tokens.size))
            self.decoder_start_id = None
        states, attention = self._advance(tokens)
        logits = model.words.logits(states)
        if model.copier and self.copy_memory:
            before = self.latest or [paddle.full_like(tokens, -1).flatten()] * CONTEXT
            self.latest = [tokens.flatten(), *before[:-1]]
            latest = [ids.reshape(tokens.shape) for ids in self.latest]
            logits = model.copier.mix_logits(logits, states, latest, self.copy_memory)
        return Step(logits, attention.mean(1))

    def reorder(self, parents: Tensor, clusters: Tensor | None) -> None:
        self.cache.reorder(parents)
        self.latest = [paddle.gather(ids, parents) for ids in self.latest]
        if clusters is not None:
            for memory in (*self.memories, self.copy_memory):
                if memory:
                    memory.select(clusters)

    def _advance(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        time, self.time = self.time, self.time + 1
        return self.model.decoder(self.model.words(tokens), time, self.memories, self.cache)
