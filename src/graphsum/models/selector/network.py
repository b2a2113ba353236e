"""GraphSum's encoder, told how connected each sentence is, under one score for each."""

from collections.abc import Sequence
from dataclasses import replace

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from graphsum.data.batching import Array, SourceBatch, TargetBatch, readable
from graphsum.data.example import Example
from graphsum.data.windows import marked_paragraphs
from graphsum.models.contract import Decoding, SummaryModel
from graphsum.models.embeddings import WordEmbedding
from graphsum.models.graphsum.encoder import GraphEncoder, GraphSumEncoder, PretrainedGraphEncoder
from graphsum.models.graphsum.equations import gaussian
from graphsum.models.graphsum.settings import GraphSumSettings
from graphsum.models.layers import Linear, freeze
from graphsum.models.selector import equations
from graphsum.models.selector.settings import SelectorSettings
from graphsum.runtime.errors import UserError
from graphsum.text import Tokenizer
from graphsum.text.tokenizer import WordRole

USUAL_LOGIT = -2.0  # about one bigram in eight is in the reference
WRITES_NOTHING = "a selector chooses sentences and has no decoder; use a model that writes"


def word_starts(tokenizer: Tokenizer) -> Tensor:
    """[ids]: 1 at each that starts a word."""
    starts = [
        role is WordRole.STARTS and any(map(str.isalnum, tokenizer.decode([id_])))
        for id_, role in enumerate(tokenizer.word_roles())
    ]
    return paddle.to_tensor(starts, "float32")


def encoder_with_strengths(settings: GraphSumSettings) -> GraphEncoder:
    encoder = (_PretrainedEncoder if settings.encoder else _Encoder)(
        settings, gaussian(settings.sigma)
    )
    inputs = equations.SETTING + equations.STRENGTHS * len(settings.graph_kinds)
    # As loud as the words from the start: a short run would not get there.
    encoder.strengths = Linear(inputs, settings.hidden_size, nn.initializer.Normal(std=1.0))
    return encoder


class _WithStrengths(GraphEncoder):
    strengths: Linear

    def encode_paragraphs(self, paragraphs: Tensor, source: SourceBatch[Tensor]) -> Tensor:
        known = [equations.strengths(graph, source.documents) for graph in source.graphs.values()]
        added = self.strengths(paddle.concat([equations.setting(source), *known], -1))
        return super().encode_paragraphs(paragraphs + added, source)


class _Encoder(_WithStrengths, GraphSumEncoder):
    pass


class _PretrainedEncoder(_WithStrengths, PretrainedGraphEncoder):
    pass


class Selector(SummaryModel):
    settings: SelectorSettings

    def __init__(self, settings: SelectorSettings, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        width, self.words = settings.hidden_size, None
        if not settings.encoder:
            deviation, pad_id = settings.initializer_range, tokenizer.pad_id
            self.words = WordEmbedding(
                tokenizer.size, width, scale=width**0.5, init_std=deviation, pad_id=pad_id
            )
            self.words.output_bias.stop_gradient = True
        self.encoder = encoder_with_strengths(settings)
        freeze([self.encoder.token_norm])  # of states that only a decoder reads
        self.score = Linear(width, 1, nn.initializer.Constant(0.0))
        self.register_buffer("starts_word", word_starts(tokenizer), persistable=False)

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        if not self.settings.encoder:
            return super().read(examples)
        return marked_paragraphs(readable(examples, self.settings), self.tokenizer)

    def logits(self, source: SourceBatch[Tensor]) -> Tensor:
        """[clusters, sentences]: the log-odds that the reference has a bigram of each."""
        # A place in the cluster means nothing in a longer one; `setting` has that in the document.
        unplaced = replace(source, paragraphs=paddle.zeros_like(source.paragraphs))
        return self.score(self.encoder(unplaced, self.words).paragraphs).squeeze(-1) + USUAL_LOGIT

    def main_loss(self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]) -> Tensor:
        """Times each reference's labels, since the trainer divides by their number."""
        hits, bigrams = equations.overlaps(source, target, self.starts_word)
        losses = equations.selection_loss(self.logits(source).astype("float32"), hits, bigrams)
        return (losses * target.weights.sum(-1)).sum()

    def expected_overlaps(self, example: Example) -> Array:
        """For each sentence that it reads, the share of its bigrams that a reference would have."""
        with paddle.no_grad():
            return F.sigmoid(self.logits(self.read([example]).map(paddle.to_tensor)))[0].numpy()

    def log_probs(
        self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]
    ) -> tuple[Tensor, Tensor]:
        raise UserError(WRITES_NOTHING)

    def encode(self, source: SourceBatch[Tensor]) -> Decoding:
        raise UserError(WRITES_NOTHING)
