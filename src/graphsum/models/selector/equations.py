"""What the selector reads from a graph, and what it learns to predict."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor

from graphsum.data.batching import SourceBatch, TargetBatch
from graphsum.kernels.layout import size, unpack

STRENGTHS = 7  # of a sentence, in each graph
SETTING = 3  # the numbers that `setting` gives
LAST_PLACE = 30.0  # later sentences of a document are all alike
USUAL_LENGTH = 30.0  # ids


def places(documents: Tensor) -> Tensor:
    """[clusters, sentences]: how many sentences stand before each in its document."""
    return paddle.tril(_same_document(documents), -1).sum(-1)


def setting(source: SourceBatch[Tensor]) -> Tensor:
    """[clusters, sentences, SETTING]: all that is known of a sentence without words or graph."""
    place, length = places(source.documents), source.lengths.astype("float32")
    lateness = paddle.log1p(place.clip(max=LAST_PLACE))
    return paddle.stack([lateness, 1 / (1 + place), paddle.log1p(length / USUAL_LENGTH)], -1)


def strengths(graph: Tensor, documents: Tensor) -> Tensor:
    """[clusters, sentences, STRENGTHS]: how connected each is, which a softmax throws away.

    They are the sum and the maximum of its edges: to other documents, inside its own, and to the
    documents' openings. A sum is relative to the cluster's mean, so that what was learned on short
    clusters holds for long ones. The last is its two neighbours' maximum to other documents, since
    a reference retells whole passages.
    """
    edges = paddle.tril(graph, -1) + paddle.triu(graph, 1)
    same, place = _same_document(documents), places(documents)
    across = edges * (1 - same)
    count = (documents >= 0).astype("float32").sum(-1, keepdim=True)
    found = []
    for chosen in (across, edges * same, edges / (1 + place.unsqueeze(1))):
        total = chosen.sum(-1)
        mean = total.sum(-1, keepdim=True) / count
        found += [paddle.log1p(total / (mean + 1e-3)), paddle.sqrt(chosen.max(-1))]
    beside = same * ((place.unsqueeze(-1) - place.unsqueeze(1)).abs() == 1).astype("float32")
    found.append((beside * across.max(-1).unsqueeze(1)).sum(-1))
    return paddle.stack(found, -1)


def overlaps(
    source: SourceBatch[Tensor], target: TargetBatch[Tensor], starts_word: Tensor
) -> tuple[Tensor, Tensor]:
    """[clusters, sentences] each: its bigrams that the reference has, and all its bigrams.

    `starts_word` is 1 at the ids that do. Only a pair of ids across two words is a bigram, or a
    rare name of many pieces would count as many.
    """
    ids = starts_word.shape[0]
    wanted = paddle.sort(target.inputs * ids + target.labels, axis=-1)
    pairs = unpack((paddle.roll(source.tokens, 1) * ids + source.tokens).unsqueeze(-1), source.grid)
    pairs = pairs.flatten(1)
    is_hit = paddle.searchsorted(wanted, pairs, right=True) > paddle.searchsorted(wanted, pairs)
    counts = paddle.gather(starts_word, source.tokens) * (source.positions > 0).astype("float32")
    # Padding points at the first token, which ends no pair.
    counts = unpack(counts.unsqueeze(-1), source.grid).squeeze(-1)
    shape = [size(source.grid, axis) for axis in range(3)]
    return (is_hit.astype("float32").reshape(shape) * counts).sum(-1), counts.sum(-1)


def selection_loss(logits: Tensor, hits: Tensor, bigrams: Tensor) -> Tensor:
    """[clusters]: the mean cross-entropy of a bigram, whose chance is that of its sentence."""
    losses = bigrams * F.softplus(logits) - hits * logits
    return losses.sum(-1) / bigrams.sum(-1).clip(min=1.0)


def _same_document(documents: Tensor) -> Tensor:
    return (documents.unsqueeze(-1) == documents.unsqueeze(1)).astype("float32")
