"""The form of text that the release's vocabulary knows: lower case, punctuation set apart."""

import re
from functools import lru_cache

# As in the release's data, an opening “ stays on its word, and so do @ and #.
_PUNCTUATION = re.compile(
    r"""( \.{2,} | -{2,} | ,(?!\d) | [:;?!()\[\]{}<>"'`”‘’«»—–…$%&] )""", re.VERBOSE
)
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+|ph\.d\.")
_ABBREVIATIONS = frozenset(
    {"mr.", "mrs.", "ms.", "dr.", "prof.", "st.", "jr.", "sr.", "vs.", "sen.", "rep.", "gen."}
    | {"inc.", "corp.", "co.", "ltd.", "calif.", "fla."}
    | {"jan.", "feb.", "aug.", "sept.", "oct.", "nov.", "dec."}
)
_LONE_STOP = re.compile(r" [.,](?: |$)")


def spaced_words(text: str) -> list[str]:
    """`The nation's top offices.` gives the words of `the nation ' s top offices .`"""
    return text.split() if is_spaced(text) else set_apart(text)


def is_spaced(text: str) -> bool:
    """Whether the text is tokenised already, as the release's data is. It is then left alone."""
    return text == text.lower() and bool(_LONE_STOP.search(text))


def set_apart(text: str) -> list[str]:
    return [part for word in text.lower().split() for part in _parts(word)]


@lru_cache(maxsize=1 << 16)
def _parts(word: str) -> tuple[str, ...]:
    parts = []
    for part in filter(None, _PUNCTUATION.split(word)):
        parts += [part[:-1], "."] if _ends_with_full_stop(part) else [part]
    return tuple(parts)


def _ends_with_full_stop(word: str) -> bool:
    if not word.endswith(".") or not word.strip("."):
        return False
    return word not in _ABBREVIATIONS and not _INITIALS.fullmatch(word)
