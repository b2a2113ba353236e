"""Numbers, names and quotations: what a summary may take only from its sources."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from graphsum.settings.search import RULES_VERSION
from graphsum.text.analysis import Analysis
from graphsum.text.figures import is_number, normal_form
from graphsum.text.names import is_name
from graphsum.text.porter import stem
from graphsum.text.words import WORD

_SPACED_NUMBER = re.compile(r"\d+(?:[.,] \d+)+")  # as tokenising leaves `3, 000`


class Specifics:
    """Those of some sources."""

    def __init__(self, sources: Iterable[str], rules_version: int = RULES_VERSION) -> None:
        self._rules_version = rules_version
        text = "\n".join(sources)
        words = WORD.findall(text)
        rejoined = (number.replace(" ", "") for number in _SPACED_NUMBER.findall(text))
        self.known = frozenset(map(normal_form, [*words, *rejoined]))
        self._joined = f" {' '.join(map(normal_form, words))} "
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
        analysis = Analysis(sentence, self._rules_version)
        for place, word in enumerate(analysis.words):
            if normal_form(word) not in self.known:
                if is_number(word, self._rules_version):
                    yield "number", word
                elif place and is_name(word):
                    yield "name", word
        for quoted in analysis.quotations.contents():
            keys = list(map(normal_form, WORD.findall(quoted)))
            if keys and not self.has_phrase(keys):
                yield "quotation", quoted
