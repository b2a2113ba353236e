"""The rules and rewards that a search applies to each proposal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from graphsum.extractive import Passage
from graphsum.extractive.salience import SalienceModel
from graphsum.search.bigrams import BigramReward
from graphsum.search.constraints import AllOf, SourceSpecifics, WholeSentences, WholeWords
from graphsum.search.edits import EditReward
from graphsum.search.salience import SalienceReward
from graphsum.search.trigrams import TrigramBlocking
from graphsum.settings.search import SearchSettings
from graphsum.text import Tokenizer

SourceIds = Iterable[Any]  # the ids of each paragraph
VETOES = TrigramBlocking, AllOf  # the rules that never raise a score


class Rule(Protocol):
    """Adjusts proposals from an immutable state that it keeps for each hypothesis."""

    def start(self, source: SourceIds, passages: Sequence[Passage]) -> Any:
        """`passages` are the sentences of the same paragraphs, as the user wrote them."""

    def advance(self, state: Any, token: int) -> Any: ...

    def adjustment(self, state: Any, token: int) -> float: ...


def chosen_rules(
    settings: SearchSettings, tokenizer: Tokenizer, salience: SalienceModel | None
) -> Iterator[Rule]:
    if settings.block_trigram:
        yield TrigramBlocking(tokenizer, settings.block_ngram_size)
    if settings.bigram_reward:
        yield BigramReward(settings.bigram_reward)
    if settings.edit_reward:
        yield EditReward(settings.edit_reward, tokenizer)
    if settings.salience_reward:
        if salience is None:
            raise ValueError("salience_reward needs a salience model")
        yield SalienceReward(salience, settings.salience_reward, tokenizer)
    wanted = {
        WholeWords: settings.whole_words,
        WholeSentences: settings.whole_sentences,
        SourceSpecifics: settings.source_specifics,
    }
    if constraints := [kind(tokenizer, settings.rules_version) for kind in wanted if wanted[kind]]:
        yield AllOf(constraints)
