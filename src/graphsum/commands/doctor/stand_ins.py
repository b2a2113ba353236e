"""A vocabulary and a data set for networks whose ids need no meaning."""

from types import SimpleNamespace
from typing import cast

import numpy as np

from graphsum.data import Dataset, Example
from graphsum.data.splits import Split
from graphsum.text.tokenizer import Tokenizer, WordRole

RELEASE_SIZE = 32_000


def bare_vocabulary(size: int = RELEASE_SIZE) -> Tokenizer:
    """With the release's special ids. Every other id is a word, and none has a text."""
    ids = {"start_id": 4, "end_id": 5, "pad_id": 6, "break_id": 8}
    roles = [WordRole.STARTS] * size
    return cast(Tokenizer, SimpleNamespace(size=size, word_roles=lambda: roles, **ids))


def split_of(example: Example) -> Split:
    return Split(cast(Dataset, [example]), np.arange(1), np.array([len(example.target)]))
