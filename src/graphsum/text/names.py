"""Names, found by their capitals: in a word, in a sentence, and in a cluster."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from graphsum.text.lexicon import stop_words, word_set

_CAPITALISED = r"(?:(?:al|el)-|[OD]['’])?[A-ZÀ-Þ][a-zà-ÿ]+(?:-?[A-Z][a-zà-ÿ]+)?"
_RUN = re.compile(rf"(?<![\w-]){_CAPITALISED}(?:\.? (?:[A-Z]\. |van |von |de )?{_CAPITALISED})*")
_WORD = re.compile(_CAPITALISED)
_TITLES, _DATES = word_set("names", "titles"), word_set("names", "dates")
_AS_A_PLACE = re.compile(r"\b(?:[Tt]he|[Ii]n|at|near|an?) $")
_NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+)*|^[A-Z][a-z]+(?: [A-Z][\w-]+)+")
_DAY = re.compile(r"\b[A-Z][a-z]+day\b")
_INNER_CAPITAL = re.compile(r"(?<=[a-z,] )[A-Z]\w*")
WORD_OR_STOP = re.compile(r"[^\W_]+|[.!?:\"“]")


def is_name(word: str) -> bool:
    """Of a word that does not open its sentence."""
    return word[0].isupper() and word.lower() not in stop_words()


def inner_capitals(text: str) -> list[str]:
    """The capitalised words that follow one in lower case, or a comma."""
    return _INNER_CAPITAL.findall(text)


def names_in(sentence: str) -> list[str]:
    """Runs of capitalised words, other than days of the week."""
    return _NAME.findall(_DAY.sub("then", sentence))


def cluster_names(paragraphs: Sequence[Sequence[str]]) -> set[str]:
    """Words that have a capital inside a sentence, and that the cluster never writes without.

    Each paragraph is given as `WORD_OR_STOP` splits it.
    """
    every_word = {word for words in paragraphs for word in words}
    return {
        word
        for words in paragraphs
        for before, word in pairwise(words)
        if word[0].isupper() and before.isalnum() and word.lower() not in every_word
    }


class People:
    """Those that some texts give in full, and also cut short to a surname or a first name."""

    def __init__(self, texts: Iterable[str]) -> None:
        text = "\n".join(texts)
        self._common = frozenset(re.findall(r"\b[a-z]+\b", text)) | stop_words()
        long, alone, placed = set[str](), Counter[str](), Counter[str]()
        for words, start in self._runs(text):
            if len(words) > 1:
                long.update(words[-2:])
            else:
                is_place = _AS_A_PLACE.search(text, max(start - 5, 0), start)
                (placed if is_place else alone)[words[0]] += 1
        names = (word for word in long if word.lower() not in self._common)
        self._short = {word for word in names if alone[word] > 2 * placed[word]}

    def in_full(self, text: str) -> set[str]:
        return {word for words, _ in self._runs(text) if len(words) > 1 for word in words}

    def cut_short(self, text: str) -> list[str]:
        """Those that it has alone before it has them in full."""
        first: dict[str, bool] = {}
        for words, _ in self._runs(text):
            first = dict.fromkeys(words, len(words) == 1) | first
        return [word for word, is_alone in first.items() if is_alone and word in self._short]

    def has_person(self, text: str) -> bool:
        return any(
            not _AS_A_PLACE.search(text, max(start - 5, 0), start) for _, start in self._runs(text)
        )

    def _runs(self, text: str) -> Iterator[tuple[list[str], int]]:
        """The words of each name, and where it starts."""
        for run in _RUN.finditer(text):
            words = [w for w in _WORD.findall(run[0]) if w not in _TITLES and w not in _DATES]
            opens = run.start() == 0 or text[run.start() - 1] in '\n"“'
            if opens and words and words[0].lower() in self._common:
                words = words[1:]
            if words:
                yield words, run.start()
