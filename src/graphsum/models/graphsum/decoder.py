"""Section 3.2: the decoder attends to paragraphs, and through them to tokens."""

from types import SimpleNamespace
from typing import Any, NamedTuple

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.half import cast_once
from graphsum.models.config import TransformerConfig
from graphsum.models.contract import Encoded
from graphsum.models.graphsum import equations
from graphsum.models.graphsum.equations import RelationBias
from graphsum.models.graphsum.settings import GraphSettings
from graphsum.models.layers import Block, LayerNorm, Linear
from graphsum.models.paragraphs import absent_paragraphs


class GraphGuide(nn.Layer):
    """Predicts each query's central paragraph, and gives the bias that follows from it."""

    def __init__(self, settings: GraphSettings, head_width: int, bias: RelationBias) -> None:
        super().__init__()
        self.hidden = Linear(head_width, head_width)  # the heads share both maps
        self.score = Linear(head_width, 1, bias=False)
        self.max_paragraphs, self.bias = settings.max_para_num, bias

    def position(self, query: Tensor) -> Tensor:
        return equations.central_position(query, self.hidden, self.score, self.max_paragraphs)

    def forward(self, query: Tensor, graph: Tensor) -> Tensor:
        return equations.global_attention_bias(graph, self.position(query), self.bias)


class GraphMemory:
    """The paragraphs' keys and values, and their graph."""

    def __init__(self, key: Tensor, value: Tensor, heads: int, source: SourceBatch[Tensor]) -> None:
        self.paragraphs = kernels.PaddedMemory(key, value, heads, absent_paragraphs(source))
        self.graph, self.heads = source.graph, heads
        self.scale = (key.shape[-1] // heads) ** -0.5

    def head_queries(self, query: Tensor) -> Tensor:
        return kernels.split_heads(query * self.scale, self.heads)

    def attend(self, query: Tensor, guide: GraphGuide | None, rate: float) -> tuple[Tensor, Tensor]:
        """The global context, and β as [clusters, heads, queries, paragraphs]."""
        query = self.head_queries(query)
        return self.paragraphs.attend(query, guide(query, self.graph) if guide else None, rate)

    def select(self, clusters: Tensor) -> None:
        self.paragraphs.select(clusters)
        self.graph = paddle.gather(self.graph, clusters)


class HierarchicalMemory(NamedTuple):
    paragraphs: GraphMemory
    tokens: kernels.SegmentedMemory

    def select(self, clusters: Tensor) -> None:
        self.paragraphs.select(clusters)
        self.tokens.select(clusters)


class ConcatLinear(Linear):
    """A linear map of its arguments, concatenated."""

    def forward(self, *parts: Tensor) -> Tensor:
        return Linear.forward(self, paddle.concat(list(parts), -1))


class HierarchicalGraphAttention(Block):
    def __init__(
        self, settings: GraphSettings, config: TransformerConfig, bias: RelationBias
    ) -> None:
        super().__init__(config)
        width = config.width
        self.norm = LayerNorm(width)
        self.paragraph_query = Linear(width, width)
        self.paragraph_key = Linear(width, width)
        self.paragraph_value = Linear(width, width)
        self.paragraph_output = Linear(width, width)
        head_width = width // self.heads
        self.guide = GraphGuide(settings, head_width, bias) if settings.graph_decoder else None
        self.token_query = Linear(width, width)
        self.token_key = Linear(width, width)
        self.token_value = Linear(width, width)
        self.token_output = Linear(width, width)
        self.merge = ConcatLinear(2 * width, width)
        self.folded: ConcatLinear | None = None  # `merge_contexts` as one map, for decoding

    def build_memory(
        self, encoded: Encoded, source: SourceBatch[Tensor], with_evidence: bool
    ) -> HierarchicalMemory:
        """The evidence is β, which costs nothing more."""
        tokens, paragraphs = encoded
        keyed_paragraphs = self.paragraph_key(paragraphs), self.paragraph_value(paragraphs)
        keyed_tokens = self.token_key(tokens), self.token_value(tokens)
        return HierarchicalMemory(
            GraphMemory(*keyed_paragraphs, self.heads, source),
            kernels.SegmentedMemory(*keyed_tokens, self.heads, source),
        )

    def forward(self, states: Tensor, memory: HierarchicalMemory) -> tuple[Tensor, Tensor]:
        normed, rate = cast_once(self.norm(states)), self.attention_rate()
        query = self.paragraph_query(normed)
        global_context, beta = memory.paragraphs.attend(query, self.guide, rate)
        local_context = equations.local_context(memory.tokens, self.token_query(normed), beta, rate)
        merge = self.merge_contexts if self.folded is None else self.folded
        return states + self.drop(merge(global_context, local_context)), beta

    def merge_contexts(self, global_context: Tensor, local_context: Tensor) -> Tensor:
        contexts = self.paragraph_output(global_context), self.token_output(local_context)
        return equations.merged_context(*contexts, self.merge)

    def prepare_for_decoding(self, int8: bool) -> None:
        """Fold the three maps of `merge_contexts` into one, if it does nothing but apply them."""
        if not self._merges_linearly():
            return
        outputs = self.paragraph_output, self.token_output
        halves = zip(outputs, self.merge.weight.split(2), strict=True)
        weight = paddle.concat([output.weight @ half for output, half in halves])
        self.folded = ConcatLinear(*weight.shape, initializer=nn.initializer.Constant(0.0))
        self.folded.weight.set_value(weight)
        self.folded.bias.set_value(self.merge(*(output.bias for output in outputs)))
        self.folded.prepare_for_decoding(int8)

    def _merges_linearly(self) -> bool:
        """Run `merge_contexts` on symbols, which allow no arithmetic, and read what it did.

        Trying it on numbers would miss an edit that acts only on some values, such as a clip.
        """
        maps = self.paragraph_output, self.token_output, self.merge
        if tuple(map(type, maps)) != (Linear, Linear, ConcatLinear):
            return False
        symbols: Any = SimpleNamespace(
            paragraph_output=lambda context: ("paragraph_output", context),
            token_output=lambda context: ("token_output", context),
            merge=lambda *contexts: ("merge", *contexts),
        )
        contexts: Any = object(), object()
        wanted = ("merge", ("paragraph_output", contexts[0]), ("token_output", contexts[1]))
        try:
            return type(self).merge_contexts(symbols, *contexts) == wanted
        except Exception:  # an edited equation needs real tensors, and may fail in any way
            return False
