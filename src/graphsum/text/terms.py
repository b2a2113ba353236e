"""The words that graphs compare paragraphs by."""

import re
from collections import Counter
from collections.abc import Callable, Sequence, Set
from itertools import chain, pairwise

from graphsum.text.chinese import HAN, KANA, is_chinese, segment
from graphsum.text.languages import lacks_spaces
from graphsum.text.lexicon import stop_words
from graphsum.text.porter import stem
from graphsum.text.spacing import is_spaced, set_apart
from graphsum.text.words import UNSPACED

_UNSPACED_RUN = re.compile(f"([{HAN}{KANA}{UNSPACED}]+)")


def paragraph_terms(paragraphs: Sequence[str], min_count: int = 1) -> list[list[str]]:
    """Each paragraph's stems, less stop words and words seen under `min_count` times in all.

    As in the release, English punctuation counts as words.
    """
    split = str.split if is_spaced(" ".join(paragraphs)) else set_apart
    ignored = stop_words()
    words = [_words(text, split) for text in paragraphs]
    counts = Counter(chain.from_iterable(words))
    stems = {w: stem(w) for w, count in counts.items() if count >= min_count and w not in ignored}
    return [list(filter(None, map(stems.get, paragraph))) for paragraph in words]


def content_terms(texts: Sequence[str]) -> list[list[str]]:
    """Likewise, without punctuation."""
    return [
        [term for raw in terms if (term := raw.strip("“”.,*_-/|")) and term[0].isalnum()]
        for terms in paragraph_terms(texts)
    ]


def _words(text: str, split: Callable[[str], list[str]]) -> list[str]:
    if is_chinese(text):
        return [word for word in segment(text.lower()) if word[0].isalnum()]
    if lacks_spaces(text):  # pairs of characters stand in for words
        parts = _UNSPACED_RUN.split(text.lower())
        pairs = [a + b for run in parts[1::2] for a, b in pairwise(run)]
        return pairs + re.findall(r"\w+", " ".join(parts[::2]))
    return split(text)


def is_said(terms: Set[str], said: Set[str], share: float) -> bool:
    """The test for a repeat: whether that `share` of a sentence's terms has been said."""
    return len(terms & said) >= share * len(terms)


def coverage(terms: Set[str], among: Set[str]) -> float:
    """The share of `terms` that are `among` the others."""
    return len(terms & among) / max(len(terms), 1)
