"""A reference, revised to say only what the model can read.

People write summaries from more than a model is shown, so training on them teaches it to invent.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from graphsum.text.sentences import ends_sentence, split_sentences
from graphsum.text.specifics import Specifics, leaves_quote_open
from graphsum.text.terms import content_terms
from graphsum.text.words import count_words

LEAST_FOUND = 0.6  # share of a sentence's terms that the sources must have
LEAST_WANTED = 0.25  # share of a substitute's terms that the reference must have
MOST_REPEATED = 0.6  # share of a substitute's terms that the summary may have said already

_LAST_CLAUSE = re.compile(r', [^,"“”]{3,35}\.$')

Terms = frozenset[str]


def grounded(reference: str, paragraphs: Sequence[str]) -> str:
    """A sentence that the sources do not bear out gives way to the source sentence most like it.

    After the first, the sentences follow the sources' order, which keeps antecedents in front.
    """
    sources = [sentence for text in paragraphs for sentence in split_sentences(text)]
    found, wanted, specifics = terms_of(" ".join(sources)), terms_of(reference), Specifics(sources)
    written = [without_false_credit(sentence, found) for sentence in split_sentences(reference)]
    kept = [s for s in written if share(s, found) >= LEAST_FOUND and not any(specifics.lacked(s))]
    offered = [s for s in sources if is_whole(s) and share(s, wanted) >= LEAST_WANTED]

    revised, said = [], terms_of(" ".join(kept))
    for sentence in written:
        if sentence in kept:
            revised.append(sentence)
        elif fresh := [other for other in offered if share(other, said) < MOST_REPEATED]:
            revised.append(_most_like(fresh, terms_of(sentence), wanted - said))
            said |= terms_of(revised[-1])
    rest = sorted(revised[1:], key=lambda s: sources.index(_most_like(sources, terms_of(s))))
    return " ".join(revised[:1] + rest) or reference


@lru_cache(maxsize=1024)
def terms_of(text: str) -> Terms:
    return frozenset(content_terms([text])[0])


def share(text: str, among: Terms) -> float:
    return len(terms_of(text) & among) / max(1, len(terms_of(text)))


def _most_like(sentences: Sequence[str], terms: Terms, welcome: Terms = frozenset()) -> str:
    return max(sentences, key=lambda s: (2 * share(s, terms) + share(s, welcome)) * len(s) ** 0.5)


def without_false_credit(sentence: str, found: Terms) -> str:
    """As in `…, the Times reports.`, where the sources do not name the Times."""
    clause = _LAST_CLAUSE.search(sentence)
    if clause and share(clause[0], found) < LEAST_FOUND:
        return sentence[: clause.start()] + "."
    return sentence


def is_whole(sentence: str) -> bool:
    opens = not sentence[0].islower() or sentence.islower()
    closes = ends_sentence(sentence) and not leaves_quote_open(sentence)
    return opens and closes and 5 < count_words(sentence) < 60
