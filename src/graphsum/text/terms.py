"""The words that graphs compare paragraphs by."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain

from graphsum.text.chinese import is_chinese, segment
from graphsum.text.porter import stem
from graphsum.text.spacing import is_spaced, set_apart


def paragraph_terms(paragraphs: Sequence[str], min_count: int = 1) -> list[list[str]]:
    """Each paragraph's stems, less stop words and words seen under `min_count` times in all.

    As in the release, English punctuation counts as words.
    """
    split = str.split if is_spaced(" ".join(paragraphs)) else set_apart
    ignored = stop_words()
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
    """English and Chinese. The folder's README says where they are from."""
    folder = files("graphsum.text") / "stop_words"
    lists = ((folder / name).read_text("utf-8") for name in ("english.txt", "chinese.txt"))
    return frozenset(" ".join(lists).split())
