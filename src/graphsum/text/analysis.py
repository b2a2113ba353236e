"""The one analysis of a sentence. Each part is worked out when it is first read, and then kept."""

from dataclasses import dataclass
from functools import cached_property

from graphsum.settings.search import RULES_VERSION
from graphsum.text.figures import Figure, figures_in
from graphsum.text.names import inner_capitals, names_in
from graphsum.text.quotations import Quotations
from graphsum.text.sentences import ends_sentence
from graphsum.text.terms import content_terms
from graphsum.text.words import WORD, count_words


@dataclass(frozen=True)
class Analysis:
    text: str
    rules_version: int = RULES_VERSION  # a stored checkpoint reads text as it did when it was made

    @cached_property
    def words(self) -> list[str]:
        return WORD.findall(self.text)

    @cached_property
    def length(self) -> int:
        """As a word budget counts it."""
        return count_words(self.text)

    @cached_property
    def terms(self) -> list[str]:
        """The stems of its words of content."""
        return content_terms([self.text])[0]

    @cached_property
    def term_set(self) -> frozenset[str]:
        return frozenset(self.terms)

    @cached_property
    def names(self) -> list[str]:
        return names_in(self.text)

    @cached_property
    def inner_capitals(self) -> list[str]:
        return inner_capitals(self.text)

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in(self.text)

    @cached_property
    def quotations(self) -> Quotations:
        return Quotations(self.text, self.rules_version)

    @property
    def is_complete(self) -> bool:
        """It ends with a stop, and leaves no quotation open."""
        return ends_sentence(self.quotations.text) and not self.quotations.is_open
