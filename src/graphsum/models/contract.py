"""What the one trainer and the one search ask of a system."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import paddle
from paddle import Tensor, nn

from graphsum import kernels
from graphsum.data.batching import Array, SourceBatch, TargetBatch, batch_sources
from graphsum.data.example import Example
from graphsum.settings.systems import ModelSettings
from graphsum.text import Tokenizer

MAIN_LOSS = "main"  # its name among the losses


class Encoded(NamedTuple):
    tokens: Tensor  # [tokens, width], packed
    paragraphs: Any = None  # [clusters, paragraphs, width], in models that have them


class PretrainedEncoder(nn.Layer):
    """Reads each paragraph of a source alone, and gives packed states."""


class Step(NamedTuple):
    logits: Tensor  # [clusters, beams, ids]; a copying model may score ids past its vocabulary
    attention: Tensor  # [clusters, beams, paragraphs]: the evidence for this step


class Decoding(Protocol):
    """An encoded batch, and the past of its hypotheses."""

    def step(self, tokens: Tensor) -> Step:
        """Read the latest token of each hypothesis, [clusters, beams], and score the next."""

    def reorder(self, parents: Tensor, clusters: Tensor | None) -> None:
        """Let hypothesis i go on from `parents[i]`, both counted over all clusters.

        `clusters` lists those that are left, when some have finished.
        """


@runtime_checkable
class TraceableDecoding(Decoding, Protocol):
    """One whose steps after the first can run as one static graph.

    They never read a tensor's values or rely on a known shape of `memory` or `past`, which hold all
    its tensors, nested in any way.
    """

    model: Any
    memory: Any  # no step changes it, and each tensor has a row for each cluster
    past: Any  # steps change its tensors, and nothing else


@runtime_checkable
class SentenceDecoding(Decoding, Protocol):
    """Of a model that attends once for each sentence that it writes."""

    def after(
        self, clusters: Sequence[int], summaries: Sequence[Sequence[int]]
    ) -> tuple["SentenceDecoding", Array]:
        """A new decoding with a row for each summary, and the attention of its next sentence.

        The summaries have equally many whole sentences, each ended by <Q>.
        """


def prepare_layers(network: nn.Layer, int8: bool) -> None:
    """Rearrange the weights for fast decoding. Afterwards they cannot train or be saved."""
    network.eval()
    with paddle.no_grad():
        for layer in network.sublayers():  # each before its sublayers
            if hasattr(layer, "prepare_for_decoding"):
                layer.prepare_for_decoding(int8)
    if not kernels.traceable():  # a static graph needs Paddle's own, slow way to find attributes
        for layer in network.sublayers(include_self=True):
            vars(layer).update({**layer._parameters, **layer._buffers, **layer._sub_layers})


class SummaryModel(nn.Layer):
    def __init__(self, settings: ModelSettings, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.settings, self.tokenizer = settings, tokenizer
        self.label_smoothing = settings.label_smooth_eps
        pretrained = settings.pretrained()
        borrowed = pretrained and pretrained.family.paddlenlp
        # Whether it can be traced into a static graph.
        self.traceable = not (borrowed or getattr(settings, "recompute", False))

    def read(self, examples: Sequence[Example]) -> SourceBatch[Array]:
        """The examples' sources, as one batch. Each needs a paragraph."""
        return batch_sources(examples, self.settings)

    def log_probs(
        self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]
    ) -> tuple[Tensor, Tensor]:
        """log p(label) and the vocabulary's mean log p, each shaped like the labels."""
        raise NotImplementedError

    def encode(self, source: SourceBatch[Tensor]) -> Decoding:
        raise NotImplementedError

    def main_loss(self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]) -> Tensor:
        """All that validation measures: smoothed cross-entropy, summed over the labels.

        Only a model that has no likelihood replaces this.
        """
        return self.smoothed_loss(*self.log_probs(source, target), target.weights)

    def loss(self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]) -> Tensor:
        """The main loss as training takes it."""
        return self.main_loss(source, target)

    def losses(self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]) -> dict[str, Tensor]:
        """By name. Training adds up all their elements, and divides by the number of labels."""
        return {MAIN_LOSS: self.loss(source, target)}

    def smoothed_loss(self, log_probs: Tensor, mean: Tensor, weights: Tensor) -> Tensor:
        if self.label_smoothing:
            log_probs = (1 - self.label_smoothing) * log_probs + self.label_smoothing * mean
        return -paddle.sum(log_probs * weights)

    def prepare_for_decoding(self, int8: bool = False) -> None:
        prepare_layers(self, int8)

    def pretrained_parameters(self) -> dict[str, Tensor]:
        """Those that a pretrained model fills, by name. They have a schedule of their own."""
        found = (layer for layer in self.sublayers() if isinstance(layer, PretrainedEncoder))
        return self.by_name(parameter for layer in found for parameter in layer.parameters())

    def undecayed_parameters(self) -> dict[str, Tensor]:
        """Those that weight decay spares. Each layer lists its attributes in `no_decay`."""
        return self.by_name(
            getattr(layer, name)
            for layer in self.sublayers(include_self=True)
            for name in getattr(layer, "no_decay", ())
        )

    def by_name(self, parameters: Iterable[Tensor | None]) -> dict[str, Tensor]:
        wanted = set(map(id, parameters))
        return {name: tensor for name, tensor in self.named_parameters() if id(tensor) in wanted}
