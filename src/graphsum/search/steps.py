"""The device's part of a search step: reorder the past, run the model, and take the top ids."""

from typing import NamedTuple

import paddle
from paddle import Tensor

from graphsum import kernels
from graphsum.kernels.layout import MASKED
from graphsum.models.contract import Decoding


class Move(NamedTuple):
    """What the host has decided since the step before."""

    tokens: list[list[int]]  # [clusters, beams]
    too_short: list[bool]  # for each cluster, whether it may not end yet
    parents: list[int] | None = None  # as for `Decoding.reorder`; none at the first step
    clusters: list[int] | None = None


class Proposals(NamedTuple):
    log_probs: Tensor  # [clusters, beams, proposals]
    ids: Tensor
    attention: Tensor  # [clusters, beams, paragraphs]


def eager_step(decoding: Decoding, move: Move, end_id: int, count: int) -> Proposals:
    """`count` proposals for each hypothesis."""
    if move.parents is not None:
        clusters = None if move.clusters is None else paddle.to_tensor(move.clusters)
        decoding.reorder(paddle.to_tensor(move.parents), clusters)
    logits, attention = decoding.step(paddle.to_tensor(move.tokens))
    if any(move.too_short) and not all(move.too_short):
        logits = without_end(logits, paddle.to_tensor(move.too_short, "float32"), end_id)
    banned = end_id if all(move.too_short) else None
    return Proposals(*likeliest(logits, count, banned), attention)


def without_end(logits: Tensor, too_short: Tensor, end_id: int) -> Tensor:
    """Mask the end in the clusters where `too_short` is 1."""
    is_end = (paddle.arange(logits.shape[-1]) == end_id).astype("float32")
    return logits + too_short.reshape([-1, 1, 1]) * MASKED * is_end


def likeliest(logits: Tensor, count: int, banned: int | None = None) -> tuple[Tensor, Tensor]:
    return kernels.top_log_probs(logits, min(count, logits.shape[-1] - 1), banned)
