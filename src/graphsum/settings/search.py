"""How a model decodes."""

from collections.abc import Mapping
from typing import Any

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from graphsum.settings.base import Group

CPU_BATCH = 16  # clusters


class SearchSettings(Group):
    """Beam search."""

    beam_size: PositiveInt = 5
    """Hypotheses kept for each cluster."""
    len_penalty: NonNegativeFloat = 0.6
    """Exponent of the length penalty; higher favours longer summaries."""
    min_out_len: NonNegativeInt = 0
    """Ids before a summary may end."""
    max_out_len: PositiveInt = 300
    """Ids after which a summary is cut."""
    block_trigram: bool = True
    """Forbid a summary to repeat three words in a row."""
    bigram_reward: NonNegativeFloat = 0.0
    """Weight of Tan et al.'s reward for bigrams of the source."""
    sentence_beam_size: NonNegativeInt = 0
    """For tan: summaries kept by the hierarchical search. 0 leaves it out."""
    decode_batch_size: PositiveInt | None = None
    """Clusters decoded together. It changes speed and memory, not results. Default: what fits
    device_memory or the GPU; on the CPU, 16."""


def without_default_batch(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A checkpoint's settings. Version 0.1 stored the CPU's batch size though nobody chose it."""
    return {k: v for k, v in stored.items() if (k, v) != ("decode_batch_size", CPU_BATCH)}
