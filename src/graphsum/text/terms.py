"""The words that graphs compare paragraphs by."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.util import find_spec, module_from_spec
from itertools import chain

from graphsum.text.chinese import is_chinese, segment
from graphsum.text.spacing import is_spaced, set_apart


def paragraph_terms(paragraphs: Sequence[str], min_count: int = 1) -> list[list[str]]:
    """Each paragraph's stems, less stop words and words seen under `min_count` times in all.

    As in the release, English punctuation counts as words.
    """
    split = str.split if is_spaced(" ".join(paragraphs)) else set_apart
    ignored, stem = stop_words(), porter_stemmer()
    words = [_chinese_words(text) if is_chinese(text) else split(text) for text in paragraphs]
    counts = Counter(chain.from_iterable(words))
    stems = {w: stem(w) for w, count in counts.items() if count >= min_count and w not in ignored}
    return [list(filter(None, map(stems.get, paragraph))) for paragraph in words]


def content_terms(texts: Sequence[str]) -> list[list[str]]:
    """Likewise, without punctuation."""
    return [
        [term for raw in terms if (term := raw.strip("“”.,*_-/|")) and term[0].isalnum()]
        for terms in paragraph_terms(texts)
    ]


def _chinese_words(text: str) -> list[str]:
    return [word for word in segment(text.lower()) if word[0].isalnum()]


@cache
def stop_words() -> frozenset[str]:
    # The English ones are NLTK's 179, which NLTK itself would download.
    from bm25s.stopwords import STOPWORDS_CHINESE, STOPWORDS_EN_PLUS

    return frozenset(STOPWORDS_EN_PLUS) | {word for word in STOPWORDS_CHINESE if is_chinese(word)}


@cache
def porter_stemmer() -> Callable[[str], str]:
    with _without_package_start("nltk", "nltk.stem"):
        from nltk.stem.porter import PorterStemmer

    return lru_cache(maxsize=1 << 17)(PorterStemmer().stem)


@contextmanager
def _without_package_start(*packages: str) -> Iterator[None]:
    """Import modules without their packages' __init__: NLTK's loads all of it, for two seconds."""
    if packages[0] in sys.modules:
        yield
        return
    try:
        for name in packages:
            if spec := find_spec(name):
                sys.modules[name] = module_from_spec(spec)
        yield
    finally:  # so that a later import gets the whole package
        for name in [name for name in sys.modules if name.partition(".")[0] == packages[0]]:
            del sys.modules[name]
