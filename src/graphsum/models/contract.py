"""What the one trainer and the one search ask of a system."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import paddle
from paddle import Tensor, nn

from graphsum.data.batching import Array, SourceBatch, TargetBatch, batch_sources
from graphsum.data.example import Example
from graphsum.settings.model import ModelSettings
from graphsum.settings.pretrained import THROUGH_PADDLENLP
from graphsum.text import Tokenizer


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
class SentenceDecoding(Decoding, Protocol):
    """Of a model that attends once for each sentence that it writes."""

    def after(
        self, clusters: Sequence[int], summaries: Sequence[Sequence[int]]
    ) -> tuple["SentenceDecoding", Array]:
        """A new decoding with a row for each summary, and the attention of its next sentence.

        The summaries have equally many whole sentences, each ended by <Q>.
        """


class SummaryModel(nn.Layer):
    def __init__(self, settings: ModelSettings, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.settings, self.tokenizer = settings, tokenizer
        self.label_smoothing = settings.label_smooth_eps
        borrowed = settings.encoder and settings.pretrained().model_type in THROUGH_PADDLENLP
        self.traceable = not (settings.recompute or borrowed)  # into one static graph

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

    def loss(self, source: SourceBatch[Tensor], target: TargetBatch[Tensor]) -> Tensor:
        """Smoothed cross-entropy, summed over the labels."""
        return self.smoothed_loss(*self.log_probs(source, target), target.weights)

    def smoothed_loss(self, log_probs: Tensor, mean: Tensor, weights: Tensor) -> Tensor:
        if self.label_smoothing:
            log_probs = (1 - self.label_smoothing) * log_probs + self.label_smoothing * mean
        return -paddle.sum(log_probs * weights)

    def freeze(self) -> None:
        """Rearrange the weights for fast decoding. Afterwards they cannot train or be saved."""
        self.eval()
        with paddle.no_grad():
            for layer in self.sublayers():  # each before its own sublayers
                if hasattr(layer, "freeze"):
                    layer.freeze()

    def parameter_groups(self) -> dict[str, dict[str, Tensor]]:
        """The named parameters that train, by the schedule that they follow."""
        groups: dict[str, dict[str, Tensor]] = {}
        for name, parameter in self.named_parameters():
            if not parameter.stop_gradient:
                group = "pretrained" if self.is_pretrained(name) else "main"
                groups.setdefault(group, {})[name] = parameter
        return groups

    def is_pretrained(self, name: str) -> bool:
        return ".pretrained." in name

    def decays(self, name: str) -> bool:
        """Whether weight decay applies: not to norms, gates and the biases of linear layers."""
        return not name.endswith((".bias", "norm.weight", "gate"))
