"""How long a new model's summaries are, when nobody says: as long as its training references."""

import numpy as np

from graphsum.data.batching import Array
from graphsum.recipes.settings import Recipe


def summary_lengths(reference_lengths: Array, settings: Recipe) -> dict[str, int]:
    """`reference_lengths` are in ids, with <S> and </S>, before `max_tgt_len` cuts them."""
    usual, long = np.percentile(reference_lengths, [50, 75]).round().astype(int).tolist()
    if settings.rewrite_sentences:
        most, _ = settings.model.longest_output() or (usual, "")
        return {"min_out_len": 0, "max_out_len": min(usual, most)}
    long = min(long, settings.max_tgt_len)
    return {"min_out_len": min(usual, round(0.85 * long)), "max_out_len": long}
