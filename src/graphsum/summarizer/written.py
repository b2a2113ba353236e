"""What a model wrote, as sentences with their evidence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from graphsum.data import Example
from graphsum.data.batching import Array
from graphsum.settings.search import SearchSettings
from graphsum.summarizer.summary import Sentence, Source
from graphsum.text import Tokenizer
from graphsum.text.prose import Prose
from graphsum.text.sentences import ends_sentence
from graphsum.text.words import count_words, first_words

if TYPE_CHECKING:
    from graphsum.search import Hypothesis

MOST_SOURCES = 3  # of one sentence, each with at least half the weight of the first


def written_sentences(
    best: "Hypothesis", example: Example, tokenizer: Tokenizer, search: SearchSettings
) -> list[Sentence]:
    restore = str.strip if tokenizer.verbatim else Prose(example.texts).restore
    sentences = [
        Sentence(text, evidence(best.attention[span], example))
        for span in tokenizer.sentences(best.ids)
        if (text := restore(tokenizer.decode(best.ids[span])))
    ]
    was_cut = len(best.ids) == search.max_out_len
    unfinished = was_cut and len(sentences) > 1 and not ends_sentence(sentences[-1].text)
    return sentences[:-1] if unfinished else sentences


def evidence(attention: Array, example: Example) -> tuple[Source, ...]:
    """From a sentence's attention, [its ids, paragraphs]. Pieces of one paragraph add up."""
    weights: defaultdict[tuple[int, int], float] = defaultdict(float)
    places = zip(example.documents, example.lines, strict=True)
    for place, weight in zip(places, attention.mean(axis=0).tolist(), strict=False):
        weights[place] += weight
    ranked = sorted(weights.items(), key=lambda item: -item[1])
    return strongest([Source(*place, round(weight, 4)) for place, weight in ranked])


def strongest(ranked: Sequence[Source]) -> tuple[Source, ...]:
    return tuple(s for s in ranked[:MOST_SOURCES] if 2 * s.weight >= ranked[0].weight)


def within(sentences: Sequence[Sentence], max_words: int | None) -> tuple[Sentence, ...]:
    """The first sentences that fit or, if none does, the start of the first."""
    kept, words = list(sentences), sum(count_words(sentence.text) for sentence in sentences)
    while max_words and words > max_words:
        if len(kept) == 1:
            return (replace(kept[0], text=first_words(kept[0].text, max_words)),)
        words -= count_words(kept.pop().text)
    return tuple(kept)
