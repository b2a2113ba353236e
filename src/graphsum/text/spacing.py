"""The form of text that the release's vocabulary knows: lower case, punctuation set apart."""

import re

from graphsum.text.lexicon import word_set

# As in the release's data, an opening “ stays on its word, and so do @ and #.
# The pattern begins with one class of characters, which `re` searches for quickly.
_PUNCTUATION = re.compile(
    r"""( [-.,:;?!()\[\]{}<>"'`”‘’«»—–…$%&]
          (?: (?<![-.,]) | (?<=,)(?!\d) | (?<=\.)\.+ | (?<=-)-+ ) )""",
    re.VERBOSE,
)
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+|ph\.d\.")
_ABBREVIATIONS = word_set("sentences", "abbreviations")
_LONE_STOP = re.compile(r" [.,](?: |$)")


def spaced_words(text: str) -> list[str]:
    """`The nation's top offices.` gives the words of `the nation ' s top offices .`"""
    return text.split() if is_spaced(text) else set_apart(text)


def spaced_text(text: str) -> str:
    """The `spaced_words`, with one space between them."""
    if is_spaced(text):
        return " ".join(text.split())
    text = _with_spaces(text)
    while "  " in text:  # quicker than making an object of each word
        text = text.replace("  ", " ")
    return text.strip()


def is_spaced(text: str) -> bool:
    """Whether the text is tokenised already, as the release's data is. It is then left alone."""
    return text == text.lower() and bool(_LONE_STOP.search(text))


def set_apart(text: str) -> list[str]:
    return _with_spaces(text).split()


def _with_spaces(text: str) -> str:
    """The words of `set_apart`, with one or more spaces between them."""
    text = text.lower() if text.isprintable() else " ".join(text.lower().split())
    *stopped, rest = " ".join([*_PUNCTUATION.split(text), ""]).split(". ")
    spaced = [
        part + (" . " if _ends_with_full_stop(part.rpartition(" ")[2] + ".") else ". ")
        for part in stopped
    ]
    return "".join([*spaced, rest])


def _ends_with_full_stop(word: str) -> bool:
    """Of a word that ends with a dot."""
    return bool(word.strip(".")) and word not in _ABBREVIATIONS and not _INITIALS.fullmatch(word)
