"""T-DMCA (Liu et al. 2018): a decoder alone, over the source and then the summary.

Layers alternate attention inside blocks with attention to compressed keys and values. Every source
is padded on its left to one length, so that blocks and slots fall alike in every cluster.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import Array, SourceBatch, TargetBatch
from graphsum.data.example import Example
from graphsum.data.windows import one_sequence
from graphsum.kernels.layout import MASKED, size
from graphsum.kernels.prefix_cache import PrefixCache
from graphsum.models.contract import Decoding, Step, SummaryModel
from graphsum.models.dmca.settings import DmcaSettings
from graphsum.models.embeddings import WordEmbedding, sinusoids
from graphsum.models.layers import Attention, EncoderLayer, LayerNorm, Linear, TransformerConfig
from graphsum.text import Tokenizer

STRIDE = 3  # tokens in one compressed slot


def in_groups(states: Tensor, group: int) -> Tensor:
    """[batch, length, width] -> [batch, groups, group, width], with zeros to fill the last."""
    batch, length, width = size(states, 0), size(states, 1), states.shape[-1]
    filled = paddle.concat([states, paddle.zeros([batch, group, width])], 1)
    return filled[:, : (length + group - 1) // group * group].reshape([batch, -1, group, width])


def mask_bias(hidden: Tensor) -> Tensor:
    return hidden.astype("float32") * MASKED


class LocalAttention(Attention):
    def __init__(self, config: TransformerConfig, block: int) -> None:
        super().__init__(config)
        self.block = block

    def forward(self, states: Tensor, present: Tensor, past: "LayerCache | None") -> Tensor:
        """`present` is [batch, length, 1], and 0 at the padding."""
        query, key, value = self.project(states)
        if past is not None and past.cache is not None:
            if past.length % self.block == 0:
                past.cache.clear()
            past.cache.add(key, value)
            return self.add_residual(states, self.output(past.cache.attend(query)[0]))
        if past is not None:
            first = past.length // self.block * self.block
            tails = key[:, first:], value[:, first:], mask_bias(present[:, first:, 0] == 0)
            past.cache = PrefixCache(*tails, self.heads)
        query, key, value, filled = (
            in_groups(part, self.block).flatten(0, 1) for part in (query, key, value, present)
        )
        steps = paddle.arange(self.block)
        # Padding sees only padding, so the future must be hidden deeper than that.
        bias = mask_bias(filled.transpose([0, 2, 1]) == 0) / 2 + mask_bias(
            steps > steps.unsqueeze(1)
        )
        context = kernels.attention(
            query, key, value, self.heads, bias.unsqueeze(1), self.attention_rate()
        )
        context = context.reshape([size(states, 0), -1, states.shape[-1]])[:, : size(states, 1)]
        return self.add_residual(states, self.output(paddle.assign(context)))


class CompressedAttention(Attention):
    """A token sees a slot only once all of it is past. An empty slot is always there to see."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config)
        self.compress_key = Linear(STRIDE * config.width, config.width)
        self.compress_value = Linear(STRIDE * config.width, config.width)

    def forward(self, states: Tensor, present: Tensor, past: "LayerCache | None") -> Tensor:
        query, key, value = self.project(states)
        if past is not None and past.cache is not None:
            return self.add_residual(
                states, self.output(self._step(query, key, value, past, past.cache))
            )
        key, value, filled = (
            _after_empty_slot(in_groups(part * present, STRIDE).flatten(2, 3))
            for part in (key, value, present)
        )
        key, value = self.compress_key(key), self.compress_value(value)
        slots = paddle.arange(size(key, 1))
        absent = mask_bias(paddle.logical_and(filled.sum(-1) == 0, slots > 0))
        if past is not None:
            past.cache = PrefixCache(key, value, absent, self.heads)
        ahead = mask_bias(slots * STRIDE > paddle.arange(1, size(states, 1) + 1).unsqueeze(1))
        bias, rate = absent.unsqueeze([1, 2]) + ahead, self.attention_rate()
        return self.add_residual(
            states, self.output(kernels.attention(query, key, value, self.heads, bias, rate))
        )

    def _step(
        self, query: Tensor, key: Tensor, value: Tensor, past: "LayerCache", cache: PrefixCache
    ) -> Tensor:
        past.waiting += ((key.flatten(0, 1), value.flatten(0, 1)),)
        if len(past.waiting) == STRIDE:
            keys, values = (paddle.concat(parts, -1) for parts in zip(*past.waiting, strict=True))
            cache.add(self.compress_key(keys), self.compress_value(values))
            past.waiting = ()
        context, past.source_weights = cache.attend(query)
        return context


def _after_empty_slot(slots: Tensor) -> Tensor:
    return paddle.concat([paddle.zeros_like(slots[:, :1]), slots], 1)


@dataclass
class LayerCache:
    """One layer's, in decoding. Reading the source fills it."""

    length: int
    cache: PrefixCache | None = None
    waiting: tuple[tuple[Tensor, Tensor], ...] = ()  # keys and values of an unfinished slot
    source_weights: Tensor | None = None


class Dmca(SummaryModel):
    settings: DmcaSettings

    def __init__(self, settings: DmcaSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        config = TransformerConfig.of(settings)
        self.source_length = STRIDE * math.ceil(settings.max_src_len / STRIDE)
        self.words = WordEmbedding.from_scratch(settings, tokenizer, config.width)
        rows = self.source_length + settings.max_position_embeddings
        self.register_buffer("positions", sinusoids(rows, config.width), False)
        self.layers = nn.LayerList(
            EncoderLayer(
                CompressedAttention(config)
                if n % 2
                else LocalAttention(config, settings.block_size),
                config,
            )
            for n in range(settings.dec_graph_layers)
        )
        self.norm = LayerNorm(config.width)

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        return one_sequence(examples, self.settings, self.settings.max_src_len)

    def log_probs(
        self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]
    ) -> tuple[Tensor, Tensor]:
        states = self._teacher_forced(source, target)[0][:, self.source_length :]
        return self.words.log_probs(paddle.assign(states), target.labels)

    def loss(self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]) -> Tensor:
        """In training it predicts the source too."""
        if not self.training:
            return super().loss(source, target)
        states, ids, present = self._teacher_forced(source, target)
        length = self.source_length
        labels = paddle.concat([paddle.clip(ids[:, 1 : length + 1], min=0), target.labels], 1)
        weights = paddle.concat([present[:, :length], target.weights], 1)
        return self.smoothed_loss(*self.words.log_probs(states, labels), weights)

    def encode(self, source: SourceBatch[Tensor]) -> Decoding:
        return DmcaDecoding(self, source)

    def right_aligned(self, values: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        """[tokens] -> [clusters, source length], with -1 as padding."""
        lengths = source.lengths.sum(1, keepdim=True)
        back = self.source_length - paddle.arange(self.source_length)
        at = paddle.clip(lengths.cumsum(0) - back, min=0)
        found = paddle.gather(values, at.flatten()).reshape([-1, self.source_length])
        return paddle.where(back <= lengths, found, paddle.full_like(found, -1))

    def states(self, ids: Tensor, steps: Tensor, pasts: Sequence[LayerCache | None]) -> Tensor:
        present = (ids >= 0).astype("float32").unsqueeze(-1)
        states = self.words(paddle.clip(ids, min=0)) + paddle.gather(self.positions, steps)
        states = kernels.dropout(states, self.settings.hidden_dropout_prob * self.training)
        for layer, past in zip(self.layers, pasts, strict=True):
            states = layer(states, present, past)
        return self.norm(states)

    def _teacher_forced(
        self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]
    ) -> tuple[Tensor, Tensor, Tensor]:
        ids = paddle.concat([self.right_aligned(source.tokens, source), target.inputs], 1)
        states = self.states(ids, paddle.arange(size(ids, 1)), [None] * len(self.layers))
        return states, ids, (ids >= 0).astype("float32")


class DmcaDecoding:
    def __init__(self, model: Dmca, source: SourceBatch[Tensor]) -> None:
        self.model, self.length = model, model.source_length
        self.pasts = [LayerCache(self.length) for _ in model.layers]
        ids = model.right_aligned(source.tokens, source)
        model.states(ids, paddle.arange(self.length), self.pasts)
        paragraphs = model.right_aligned(source.paragraphs, source).unsqueeze(-1)
        owners = (paragraphs == paddle.arange(source.lengths.shape[1])).astype("float32")
        self.owners = _after_empty_slot(in_groups(owners, STRIDE).sum(2))

    def step(self, tokens: Tensor) -> Step:
        states = self.model.states(tokens, paddle.to_tensor([self.length]), self.pasts)
        self.length += 1
        for past in self.pasts:
            past.length = self.length
        weights = [past.source_weights for past in self.pasts if past.source_weights is not None]
        evidence = F.normalize(weights[-1] @ self.owners, p=1, axis=-1, epsilon=1e-30)
        return Step(self.model.words.logits(states), evidence)

    def reorder(self, parents: Tensor, clusters: Tensor | None) -> None:
        for past in self.pasts:
            assert past.cache is not None
            past.cache.reorder(parents, clusters)
            past.waiting = tuple(
                (paddle.gather(key, parents), paddle.gather(value, parents))
                for key, value in past.waiting
            )
        if clusters is not None:
            self.owners = paddle.gather(self.owners, clusters)
