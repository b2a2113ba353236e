"""The words that graphs compare paragraphs by."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from graphsum.text.spacing import is_spaced, set_apart


def paragraph_terms(paragraphs: Sequence[str], min_count: int = 1) -> list[list[str]]:
    """Each paragraph's stems, less stop words and words seen under `min_count` times in all."""
    split = str.split if is_spaced(" ".join(paragraphs)) else set_apart
    stop_words, stem = _stop_words(), porter_stemmer()
    words = [[word for word in split(text) if word not in stop_words] for text in paragraphs]
    counts = Counter(word for paragraph in words for word in paragraph)
    return [[stem(word) for word in paragraph if counts[word] >= min_count] for paragraph in words]


@cache
def _stop_words() -> frozenset[str]:
    from bm25s.stopwords import STOPWORDS_EN_PLUS  # NLTK's 179, which NLTK itself would download

    return frozenset(STOPWORDS_EN_PLUS)


@cache
def porter_stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return lru_cache(maxsize=1 << 17)(PorterStemmer().stem)
