"""Fabbri et al.'s cut of a cluster to a number of tokens."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from graphsum.extractive.lead import share_budget
from graphsum.text.spacing import set_apart


def truncated(documents: Sequence[str], tokens: int) -> list[str]:
    """The start of each document, as one paragraph. Punctuation counts, and no word is split."""
    words = [document.split()[:tokens] for document in documents]
    ends = [list(accumulate(len(set_apart(word)) for word in own)) for own in words]
    shares = share_budget([own[-1] if own else 0 for own in ends], tokens)
    return [
        " ".join(own[: bisect_right(own_ends, share)])
        for own, own_ends, share in zip(words, ends, shares, strict=True)
    ]
