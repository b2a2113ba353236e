"""Dropping what a search should not have written. It can judge a sentence only once it is whole."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, pairwise

from graphsum.search import Hypothesis
from graphsum.settings.search import SearchSettings
from graphsum.text import Tokenizer
from graphsum.text.analysis import Analysis
from graphsum.text.quotations import Quotations
from graphsum.text.terms import content_terms, is_said
from graphsum.text.tokenizer import WordRole
from graphsum.text.words import WORD

_RUN_OF_STOPS = re.compile(r'[,;:] ?[.,;:](?![.\d])|(?:["“”] ?){3}')
LIKE_ONE = 0.65  # share of a statement's terms in one earlier statement, from which it repeats
LIKE_ALL = 0.85  # and in all earlier ones together


def revised(
    best: Hypothesis, tokenizer: Tokenizer, settings: SearchSettings, is_true: Callable[[str], bool]
) -> Hypothesis:
    """If nothing would be left, the first statement stays, less any padding at its end."""
    version = settings.rules_version
    statements = {
        (start, end): Analysis(tokenizer.decode(best.ids[start:end]).replace("<q>", " "), version)
        for start, end in _statements(best.ids, tokenizer, version)
    }
    kept = list(statements)
    if settings.whole_sentences:
        kept = [span for span in kept if _is_whole(statements[span])]
    if settings.whole_sentences and version > 1:
        kept = [span for span in kept if not _has_debris(statements[span])]
    kept = [span for span in kept if is_true(statements[span].text)]
    if settings.drop_repeats:
        kept = list(compress(kept, _are_new([statements[span].text for span in kept])))
    if statements and not kept:
        start, end = next(iter(statements))
        is_padded = settings.whole_sentences and not _is_whole(statements[start, end])
        kept = [(start, _last_content(best.ids, start, end, tokenizer) if is_padded else end)]
    has_breaks = tokenizer.break_id >= 0  # then one stands before each later statement
    places = [
        place
        for number, (start, end) in enumerate(kept)
        for place in range(start - (has_breaks and number > 0), end)
    ]
    return Hypothesis([best.ids[place] for place in places], best.score, best.attention[places])


def _statements(
    ids: list[int], tokenizer: Tokenizer, rules_version: int
) -> Iterator[tuple[int, int]]:
    """Where sentences lie. Those that one quotation runs through stand or fall together."""
    start = None
    for sentence in tokenizer.sentences(ids):
        start = sentence.start if start is None else start
        if not Quotations(tokenizer.decode(ids[start : sentence.stop]), rules_version).is_open:
            yield start, sentence.stop
            start = None
    if start is not None:
        yield start, len(ids)


def _last_content(ids: list[int], start: int, end: int, tokenizer: Tokenizer) -> int:
    """Where the last word ends that is neither punctuation nor a stop word."""
    roles = tokenizer.word_roles()
    inner = [place for place in range(start + 1, end) if roles[ids[place]] is WordRole.STARTS]
    words = content_terms([tokenizer.decode(ids[a:b]) for a, b in pairwise([start, *inner, end])])
    return max(compress([*inner, end], words), default=start)


def _is_whole(statement: Analysis) -> bool:
    words = len(statement.words)
    is_prose = words > 1 and 2 * words > len(statement.text.split())  # not a filling of punctuation
    return is_prose and statement.is_complete


def _has_debris(statement: Analysis) -> bool:
    """A quotation without a word, or a run of commas and stops, as a search writes when stuck."""
    quoted = statement.quotations.stretches()[1::2]
    return not all(map(WORD.search, quoted)) or bool(_RUN_OF_STOPS.search(statement.text))


def _are_new(texts: Sequence[str]) -> Iterator[bool]:
    said: list[set[str]] = []
    for terms in map(set, content_terms(texts)):
        is_like_one = any(is_said(terms, earlier, LIKE_ONE) for earlier in said)
        is_new = not (is_like_one or is_said(terms, set().union(*said), LIKE_ALL))
        said += [terms] * is_new
        yield is_new or not terms
