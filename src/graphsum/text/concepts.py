"""What a sentence is about, and how it is meant, by the lists of words that share a meaning."""

import re
from collections import defaultdict
from functools import cache
from itertools import pairwise

from graphsum.text.chinese import HAN
from graphsum.text.lexicon import stop_words, word_lists
from graphsum.text.porter import stem

_WORD = re.compile(r"[a-z]+|(?<=n)['’]t\b")
_HAN_RUN = re.compile(f"[{HAN}]+")
LONGEST_CHINESE = 4  # characters in an entry


def concepts_in(text: str, section: str = "concepts") -> frozenset[str]:
    """The names of the lists that have a word of it, or a pair of its words."""
    words = list(map(_key, _WORD.findall(text.lower().replace("’", "'"))))
    keys = [*words, *map("_".join, pairwise(words))]
    for run in () if text.isascii() else _HAN_RUN.findall(text):
        keys += [run[i : i + n + 1] for i in range(len(run)) for n in range(LONGEST_CHINESE)]
    lists = _lists(section)
    return frozenset(name for key in lists.keys() & keys for name in lists[key])


def _key(word: str) -> str:
    return word if word in stop_words() else stem(word)  # the stem of `is` is `i`


@cache
def _lists(section: str) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name, entries in word_lists(section).items():
        for entry in entries:
            names["_".join(map(_key, entry.split("_")))].append(name)
    return dict(names)


def concepts_of(term: str, section: str = "concepts") -> list[str]:
    """Of a stem."""
    return _lists(section).get(term, [])
