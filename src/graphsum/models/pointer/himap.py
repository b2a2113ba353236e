"""Hi-MAP (Fabbri et al. 2019): a pointer-generator that weighs sentences by marginal relevance."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum.data.batching import SourceBatch
from graphsum.kernels.layout import size
from graphsum.models.layers import Linear, absent_paragraphs
from graphsum.models.pointer.network import PointerGenerator, PointerMemory
from graphsum.models.pointer.settings import HiMapSettings
from graphsum.models.recurrent import Lstm, LstmState, at_steps
from graphsum.text import Tokenizer

RELEVANCE = 0.5  # λ of maximal marginal relevance


class MarginalRelevance(nn.Layer):
    """A sentence's relevance to the decoder's state, less its redundancy."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = Lstm(width, width)
        self.relevance = Linear(width, width, bias=False)
        self.likeness = Linear(width, width, bias=False)

    def forward(self, states: Tensor, source: SourceBatch[Tensor]) -> tuple[Tensor, Tensor]:
        """Keys for the decoder's state, and the part of each score that does not depend on it."""
        sentences, _ = self.lstm(at_steps(states, paddle.clip(source.lengths.cumsum(1) - 1, min=0)))
        absent = absent_paragraphs(source).squeeze(1)
        alike = paddle.tanh(paddle.matmul(self.likeness(sentences), sentences, transpose_y=True))
        steps = paddle.arange(size(source.lengths, 1))
        others = (steps != steps.unsqueeze(1)).astype("float32")
        redundancy = (F.softmax(alike + absent) * others).max(-1)
        bias = absent.squeeze(1) - (1 - RELEVANCE) * redundancy
        return RELEVANCE * self.relevance(sentences), bias


class HiMap(PointerGenerator):
    def __init__(self, settings: HiMapSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.ranker = MarginalRelevance(settings.hidden_size)

    def build_memory(self, source: SourceBatch[Tensor]) -> tuple[PointerMemory, LstmState]:
        memory, state = super().build_memory(source)
        return memory._replace(sentences=self.ranker(memory.states, source)), state

    def attention_scores(self, states: Tensor, memory: PointerMemory) -> Tensor:
        """Adding a sentence's score to its tokens' multiplies the two softmaxes, renormalised."""
        keys, bias = memory.sentences
        mmr = paddle.matmul(states, keys, transpose_y=True) + bias.unsqueeze(1)
        by_token = paddle.matmul(mmr, memory.owners, transpose_y=True)
        return super().attention_scores(states, memory) + by_token
