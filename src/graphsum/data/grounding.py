"""A reference, revised to say only what the model can read.

People write summaries from more than a model is shown, so training on them teaches it to invent.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from graphsum.text.analysis import Analysis
from graphsum.text.sentences import split_sentences
from graphsum.text.specifics import Specifics
from graphsum.text.terms import coverage, is_said

LEAST_FOUND = 0.6  # share of a sentence's terms that the sources must have
LEAST_WANTED = 0.25  # share of a substitute's terms that the reference must have
MOST_REPEATED = 0.6  # share of a substitute's terms that the summary may have said already
SHARD_RULES = 1  # the rules_version of shards, so that a corpus keeps giving the same

_LAST_CLAUSE = re.compile(r', [^,"“”]{3,35}\.$')

Terms = frozenset[str]


def grounded(reference: str, paragraphs: Sequence[str]) -> str:
    """A sentence that the sources do not bear out gives way to the source sentence most like it.

    After the first, the sentences follow the sources' order, which keeps antecedents in front.
    """
    sources = [sentence for text in paragraphs for sentence in split_sentences(text)]
    found, wanted = terms_of(" ".join(sources)), terms_of(reference)
    specifics = Specifics(sources, SHARD_RULES)
    written = [without_false_credit(sentence, found) for sentence in split_sentences(reference)]
    kept = [s for s in written if share(s, found) >= LEAST_FOUND and not any(specifics.lacked(s))]
    offered = [s for s in sources if is_whole(s) and share(s, wanted) >= LEAST_WANTED]

    revised, said = [], terms_of(" ".join(kept))
    for sentence in written:
        if sentence in kept:
            revised.append(sentence)
        elif fresh := [s for s in offered if not is_said(terms_of(s), said, MOST_REPEATED)]:
            revised.append(_most_like(fresh, terms_of(sentence), wanted - said))
            said |= terms_of(revised[-1])
    rest = sorted(revised[1:], key=lambda s: sources.index(_most_like(sources, terms_of(s))))
    return " ".join(revised[:1] + rest) or reference


@lru_cache(maxsize=1024)
def analysed(text: str) -> Analysis:
    return Analysis(text, SHARD_RULES)


def terms_of(text: str) -> Terms:
    return analysed(text).term_set


def share(text: str, among: Terms) -> float:
    return coverage(terms_of(text), among)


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
    return opens and analysed(sentence).is_complete and 5 < analysed(sentence).length < 60
