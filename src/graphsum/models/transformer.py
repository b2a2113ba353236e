"""What every encoder-decoder Transformer does with its parts, under the contract."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import paddle
from paddle import Tensor

from graphsum import kernels
from graphsum.data.batching import SourceBatch, TargetBatch
from graphsum.kernels.layout import size
from graphsum.models.contract import MAIN_LOSS, Decoding, Encoded, Step, SummaryModel
from graphsum.models.copying import CONTEXT, Copier, CopyMemory, delayed
from graphsum.models.decoder import LayerMemory, TransformerDecoder
from graphsum.models.embeddings import WordEmbedding
from graphsum.models.settings import TransformerSettings
from graphsum.runtime.errors import UserError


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
            latest = [delayed(target.inputs, back) for back in range(CONTEXT)]
            at_label = self.copier(states, latest, memory).at_labels(at_label, target.labels)
        return at_label, mean

    def losses(self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]) -> dict[str, Tensor]:
        # A hook, so that the encoder runs once, whatever a subclass has made of the main loss.
        outputs: list[Encoded] = []
        hook = self.encoder.register_forward_post_hook(lambda _, __, output: outputs.append(output))
        try:
            main = super().losses(source, target)
        finally:
            hook.remove()
        further = self.further_losses(source, target, outputs[0])
        if not isinstance(further, dict) or MAIN_LOSS in further:
            raise UserError(f"further_losses must return a dict, without the name {MAIN_LOSS!r}")
        return main | further

    def further_losses(
        self, source: SourceBatch[Tensor], target: TargetBatch[Tensor], encoded: Encoded
    ) -> dict[str, Tensor]:
        """What training adds to the likelihood's loss, by name. A subclass may replace this."""
        return {}

    def encode(self, source: SourceBatch[Tensor]) -> Decoding:
        return TransformerDecoding(self, source)


class _Memory(NamedTuple):
    layers: list[LayerMemory]
    copying: CopyMemory | None


@dataclass
class _Past:
    cache: kernels.KeyValueCache
    time: Tensor
    latest: list[Tensor]  # [hypotheses] each, the newest first


class TransformerDecoding:
    def __init__(self, model: EncoderDecoder, source: SourceBatch[Tensor]) -> None:
        encoded = model.encoder(source, model.words)
        self.model = model
        self.memory = _Memory(
            model.decoder.build_memory(encoded, source, with_evidence=True),
            model.copier.build_memory(encoded.tokens, source) if model.copier else None,
        )
        cache = kernels.key_value_cache(steps=model.settings.max_position_embeddings + 1)
        self.past = _Past(cache, paddle.zeros([1], "int64"), [])
        self.decoder_start_id = model.decoder_start_id
        self._replayed = self._new_replay()

    def step(self, tokens: Tensor) -> Step:
        model, past = self.model, self.past
        if self.decoder_start_id is not None:
            self._advance(paddle.full_like(tokens, self.decoder_start_id))
            past.cache.reorder(paddle.arange(tokens.size))
            self.decoder_start_id = None
        states, attention = self._advance(tokens)
        logits = model.words.logits(states)
        if model.copier and self.memory.copying:
            before = past.latest or [paddle.full_like(tokens, -1).flatten()] * CONTEXT
            past.latest = [tokens.flatten(), *before[:-1]]
            latest = [ids.reshape(tokens.shape) for ids in past.latest]
            logits = model.copier(states, latest, self.memory.copying).at_all_ids(logits)
        return Step(logits, attention.mean(1))

    def reorder(self, parents: Tensor, clusters: Tensor | None) -> None:
        self.past.cache.reorder(parents)
        self.past.latest = [paddle.gather(ids, parents) for ids in self.past.latest]
        if clusters is not None:
            for memory in (*self.memory.layers, self.memory.copying):
                if memory:
                    memory.select(clusters)
            self._replayed = self._new_replay()

    def _advance(self, tokens: Tensor) -> tuple[Tensor, ...]:
        model, past = self.model, self.past
        time, past.time = past.time, past.time + 1
        if self._replayed is None:
            return model.decoder(model.words(tokens), time, self.memory.layers, past.cache)
        return self._replayed(model.decoder.placed(model.words(tokens), time))

    def _new_replay(self) -> Callable[[Tensor], tuple[Tensor, ...]] | None:
        """A user's code runs at every step, and on real tensors."""
        layers = self.model.sublayers(include_self=True)
        has_hooks = any(layer._forward_pre_hooks or layer._forward_post_hooks for layer in layers)
        is_ours = type(self.model).__module__.startswith("graphsum.") and not has_hooks
        if not (is_ours and kernels.is_fused()):
            return None
        through_layers, cache = self.model.decoder.through_layers, self.past.cache
        return kernels.replayed(partial(through_layers, memories=self.memory.layers, cache=cache))
