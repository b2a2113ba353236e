"""How long a new model's summaries are, when nobody says: as long as its training references."""

import numpy as np

from graphsum.data.batching import Array
from graphsum.settings.job import Recipe


def summary_lengths(reference_lengths: Array, settings: Recipe) -> dict[str, int]:
    """`reference_lengths` are in ids, with <S> and </S>, before `max_tgt_len` cuts them."""
    short, usual, long, longest = (
        np.percentile(reference_lengths, [25, 50, 75, 99]).round().astype(int).tolist()
    )
    if settings.rewrite_sentences:
        most, _ = settings.model.longest_output() or (usual, "")
        return {"min_out_len": 0, "max_out_len": min(usual, most)}
    # Rules that drop sentences shorten a summary, so the search must write more than is wanted.
    least, most = (usual, long) if settings.revises() else (short, longest)
    most = min(most, settings.max_tgt_len)
    return {"min_out_len": min(least, round(0.85 * most)), "max_out_len": most}
