"""Section 3.2: the decoder attends to paragraphs, and through them to tokens."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Sequence
from functools import cache
from types import CodeType
from typing import NamedTuple

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import SourceBatch
from graphsum.kernels.portable import SegmentedMemory as ScoredMemory
from graphsum.kernels.precision import cast_once
from graphsum.models.contract import Encoded
from graphsum.models.graphsum import equations
from graphsum.models.graphsum.equations import LocalAttention, RelationBias
from graphsum.models.graphsum.settings import GraphSettings
from graphsum.models.layers import (
    NARROW,
    Block,
    LayerNorm,
    Linear,
    TransformerConfig,
    absent_paragraphs,
)


class GraphGuide(nn.Layer):
    """Predicts each query's central paragraph, and gives the bias that follows from it."""

    def __init__(self, settings: GraphSettings, head_width: int, bias: RelationBias) -> None:
        super().__init__()
        self.hidden = Linear(head_width, head_width)  # the heads share both maps
        self.score = Linear(head_width, 1, bias=False)
        self.max_paragraphs, self.bias = settings.max_para_num, bias

    def position(self, query: Tensor) -> Tensor:
        return equations.central_position(query, self.hidden, self.score, self.max_paragraphs)

    def forward(self, query: Tensor, graphs: Sequence[Tensor]) -> Tensor:
        position = self.position(query)
        return equations.added(
            equations.global_attention_bias(graph, position, self.bias) for graph in graphs
        )


class GraphMemory:
    """The paragraphs' keys and values, and their graphs."""

    def __init__(self, key: Tensor, value: Tensor, heads: int, source: SourceBatch[Tensor]) -> None:
        self.paragraphs = kernels.padded_memory(key, value, heads, absent_paragraphs(source))
        self.graphs, self.heads = list(source.graphs.values()), heads
        self.scale = (key.shape[-1] // heads) ** -0.5

    def head_queries(self, query: Tensor) -> Tensor:
        return kernels.split_heads(query * self.scale, self.heads)

    def attend(self, query: Tensor, guide: GraphGuide | None, rate: float) -> tuple[Tensor, Tensor]:
        """The global context, and β as [clusters, heads, queries, paragraphs]."""
        query = self.head_queries(query)
        return self.paragraphs.attend(query, guide(query, self.graphs) if guide else None, rate)

    def select(self, clusters: Tensor) -> None:
        self.paragraphs.select(clusters)
        self.graphs = [paddle.gather(graph, clusters) for graph in self.graphs]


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


class FoldedMerge(nn.Layer):
    """Equation 7 and the two maps before it, multiplied out: one map of each context."""

    def __init__(self, outputs: tuple[Linear, Linear], merge: ConcatLinear, int8: bool) -> None:
        super().__init__()
        self.of_global, self.of_local = (
            kernels.pack_weight(output.weight @ half, int8=int8 and output.outputs >= NARROW)
            for output, half in zip(outputs, merge.weight.split(2), strict=True)
        )
        self.bias = merge(*(output.bias for output in outputs))
        self.no_bias = paddle.zeros_like(self.bias)

    def forward(self, global_context: Tensor, local_context: Tensor) -> Tensor:
        from_global = kernels.linear(global_context, self.of_global, self.bias)
        return from_global + kernels.linear(local_context, self.of_local, self.no_bias)


class HierarchicalGraphAttention(Block):
    def __init__(
        self,
        settings: GraphSettings,
        config: TransformerConfig,
        bias: RelationBias,
        local_attention: LocalAttention,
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
        self.local_attention = local_attention
        self.token_query = Linear(width, width)
        self.token_key = Linear(width, width)
        self.token_value = Linear(width, width)
        self.token_output = Linear(width, width)
        self.merge = ConcatLinear(2 * width, width)
        self.folded: FoldedMerge | None = None  # `merge_contexts`, for decoding

    def build_memory(
        self, encoded: Encoded, source: SourceBatch[Tensor], with_evidence: bool
    ) -> HierarchicalMemory:
        """The evidence is β, which costs nothing more."""
        tokens, paragraphs = encoded
        keyed_paragraphs = self.paragraph_key(paragraphs), self.paragraph_value(paragraphs)
        keyed_tokens = self.token_key(tokens), self.token_value(tokens)
        token_memory = kernels.segmented_memory if self._can_fuse_local() else ScoredMemory
        return HierarchicalMemory(
            GraphMemory(*keyed_paragraphs, self.heads, source),
            token_memory(*keyed_tokens, self.heads, source),
        )

    def forward(self, states: Tensor, memory: HierarchicalMemory) -> tuple[Tensor, Tensor]:
        normed, rate = cast_once(self.norm(states)), self.attention_rate()
        query = self.paragraph_query(normed)
        global_context, beta = memory.paragraphs.attend(query, self.guide, rate)
        local_context = self.local_context(memory.tokens, self.token_query(normed), beta, rate)
        merge = self.merge_contexts if self.folded is None else self.folded
        return states + self.drop(merge(global_context, local_context)), beta

    def local_context(
        self, tokens: kernels.SegmentedMemory, query: Tensor, beta: Tensor, rate: float
    ) -> Tensor:
        if isinstance(tokens, ScoredMemory):
            return tokens.weighted_sum(self.local_attention(tokens.scores(query), beta), rate)
        return tokens.attend_by_segment(query, beta, rate)  # the same, without storing γ

    def merge_contexts(self, global_context: Tensor, local_context: Tensor) -> Tensor:
        contexts = self.paragraph_output(global_context), self.token_output(local_context)
        return equations.merged_context(*contexts, self.merge)

    def prepare_for_decoding(self, int8: bool) -> None:
        if self._can_fold_merge():
            self.folded = FoldedMerge((self.paragraph_output, self.token_output), self.merge, int8)

    def _can_fuse_local(self) -> bool:
        """Whether equation 6 is still what `attend_by_segment` computes."""
        return _has_body(
            self.local_attention, "return equations.local_attention(scores, beta)"
        ) and _has_body(
            equations.local_attention,
            "gamma = F.softmax(scores)",
            "return gamma * beta.unsqueeze(-1)",
        )

    def _can_fold_merge(self) -> bool:
        """Whether equation 7 still does nothing but apply three linear maps."""
        maps = self.paragraph_output, self.token_output, self.merge
        return (
            tuple(map(type, maps)) == (Linear, Linear, ConcatLinear)
            and _has_body(
                self.merge_contexts,
                "contexts = (self.paragraph_output(global_context), "
                "self.token_output(local_context))",
                "return equations.merged_context(*contexts, self.merge)",
            )
            and _has_body(equations.merged_context, "return u_d(global_context, local_context)")
        )


def _has_body(function: Callable[..., Tensor], *statements: str) -> bool:
    """Whether a function consists of these statements, apart from comments and its docstring.

    A trial on numbers would miss an edit that acts only on some values, or that only records them.
    """
    return hasattr(function, "__code__") and _statements(function.__code__) == statements


@cache
def _statements(code: CodeType) -> tuple[str, ...]:
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
    except (OSError, SyntaxError):  # typed at a prompt, or a lambda inside a longer statement
        return ()
    if not isinstance(definition, ast.FunctionDef):
        return ()
    body = definition.body[1:] if ast.get_docstring(definition) else definition.body
    return tuple(map(ast.unparse, body))
