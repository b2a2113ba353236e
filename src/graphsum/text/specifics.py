"""Numbers, names and quotations: what a summary may take only from its sources."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from graphsum.text.chinese import HAN
from graphsum.text.porter import stem
from graphsum.text.terms import stop_words

WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{HAN}]|[^\W\d_{HAN}]+")
_SPACED_NUMBER = re.compile(r"\d+(?:[.,] \d+)+")  # as tokenising leaves `3, 000`
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_SPELLED = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_FIGURES = {word: str(value) for value, word in enumerate(_SPELLED.split(), 2)}
_LARGE = "thirty forty fifty sixty seventy eighty ninety dozen hundred thousand million billion"
_NUMBER_WORDS = frozenset([*_FIGURES, *_LARGE.split()])


def word_key(word: str) -> str:
    """The same for any letter case, for `1,200` and `1200`, and for `two` and `2`."""
    word = word.lower()
    return _FIGURES.get(word) or word.replace(",", "")


def is_number(word: str) -> bool:
    return word[0].isdigit() or word.lower() in _NUMBER_WORDS


def is_name(word: str) -> bool:
    """Of a word that does not open its sentence."""
    return word[0].isupper() and word.lower() not in stop_words()


def quote_marks(text: str) -> int:
    return sum(map(text.count, '"“”'))


def leaves_quote_open(text: str) -> bool:
    return quote_marks(text) % 2 == 1


class Specifics:
    """Those of some sources."""

    def __init__(self, sources: Iterable[str]) -> None:
        text = "\n".join(sources)
        words = WORD.findall(text)
        rejoined = (number.replace(" ", "") for number in _SPACED_NUMBER.findall(text))
        self.known = frozenset(map(word_key, [*words, *rejoined]))
        self._joined = f" {' '.join(map(word_key, words))} "
        self._spelled = f" {' '.join(set(words)).lower().replace(',', '')}"

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(map(stem, self.known))

    def has_phrase(self, keys: Iterable[str], whole: bool = True) -> bool:
        """Unless `whole`, its last word may go on."""
        return f" {' '.join(keys)}{' ' * whole}" in self._joined

    def has_start(self, letters: str) -> bool:
        """Whether some word begins so."""
        return f" {letters.lower().replace(',', '')}" in self._spelled

    def lacked(self, sentence: str) -> Iterator[tuple[str, str]]:
        """The kind and the text of each specific of `sentence` that no source has."""
        for place, word in enumerate(WORD.findall(sentence)):
            if word_key(word) not in self.known:
                if is_number(word):
                    yield "number", word
                elif place and is_name(word):
                    yield "name", word
        for quoted in _QUOTED.findall(sentence):
            keys = list(map(word_key, WORD.findall(quoted)))
            if keys and not self.has_phrase(keys):
                yield "quotation", quoted
