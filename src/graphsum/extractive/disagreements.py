"""Where the documents of a story give different figures for one thing, or one corrects another."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain
from math import log1p

from graphsum.extractive.claims import Claim, claim_of, fates_differ
from graphsum.extractive.corrections import corrected_figures, corrected_words, is_withdrawn
from graphsum.extractive.passages import Passage
from graphsum.text.figures import figures_in

MOST_LISTED = 10  # disagreements, and sentences in one
NEIGHBOURS = 6  # earlier figures that a term is looked up in: this keeps the time linear
FARTHEST = 5  # figures more times apart than this are seldom of one thing
LONGEST = 2000  # characters; a longer sentence is a table
SHORT = 6  # terms of a sentence that has few to share
SAME_THING = 1.7  # log-odds
# The log-odds that two documents' figures are of one thing. A logistic regression on validation
# clusters gave them, taking equal figures to be so. The last seven were set by reading.
LOG_ODDS = {
    "at all": -1.2,
    "cosine of the words around them": 2.0,
    "terms that their sentences share": 1.03,
    "values of such things that only one document has": -0.85,
    "the same word before": 0.55,
    "a shared word after": 0.85,
    "ages": 1.3,
    "sums of money": 1.0,
    "people": -0.85,
    "people with one fate": 2.0,
    "short sentences": 1.4,
    "different kinds": -3.0,
    "another time, place or subject": -3.5,
    "spans of time": -1.5,
    "ages of unnamed people": -1.5,
    "far apart": -1.5,
}

_SETTINGS = (  # when, where and whose: two sentences that differ in one are of two things
    re.compile(r"\b(?:(?:19|20)\d\d|(?:last|this|next) (?:year|month|week))\b"),
    re.compile(r"\b(?:in|In|at) (?:the )?([A-Z]\w+)"),
    re.compile(r"\b(?!The|She|Police)([A-Z]\w+[^\Ws]) (?!said)[a-z]{3,} [$£€]?\d"),
)


def disagreements_in(sentences: Sequence[Passage]) -> list[tuple[Passage, ...]]:
    """Corrections come first, then casualties, then what the documents say earliest."""
    read = (s for s in dict.fromkeys(sentences) if len(s.text) <= LONGEST)
    claims = [claim_of(s, figure) for s in read for figure in figures_in(s.text)]
    withdrawn = dict.fromkeys(filter(is_withdrawn, claims))
    standing = [claim for claim in claims if claim not in withdrawn]
    corrections = [*corrected_figures(list(withdrawn), standing), *corrected_words(sentences)]
    disputes = _disputes([claim for claim in standing if claim.thing])
    disputes.sort(key=lambda d: (not any(c.fate for c in d), min(c.sentence.paragraph for c in d)))
    corrected = {old for old, _ in corrections}
    found: list[tuple[Passage, ...]] = [*corrections]
    for dispute in disputes:
        entry = tuple(sorted((claim.sentence for claim in dispute), key=lambda s: s.document))
        if corrected.isdisjoint(entry):
            found.append(entry)
    return list(dict.fromkeys(found))[:MOST_LISTED]


def _log_odds(a: Claim, b: Claim, unshared_values: int) -> float:
    low, high = sorted((a.figure.low, b.figure.low))
    is_age = a.figure.unit == "age"
    signs = {
        "at all": 1,
        "cosine of the words around them": a.cosine(b),
        "terms that their sentences share": log1p(len(a.terms & b.terms)),
        "values of such things that only one document has": log1p(unshared_values),
        "the same word before": a.figure.before.split()[-1:] == b.figure.before.split()[-1:] != [],
        "a shared word after": bool(a.following & b.following),
        "different kinds": bool(a.kind and b.kind) and a.kind.isdisjoint(b.kind),
        "another time, place or subject": _settings_differ(a.sentence.text, b.sentence.text),
        "ages": is_age,
        "sums of money": a.figure.unit in ("$", "£", "€"),
        "spans of time": a.figure.unit in ("day", "week", "month", "year"),
        "ages of unnamed people": is_age and a.kind.isdisjoint(b.kind),
        "people": a.thing == "people",
        "people with one fate": bool(a.fate) and a.fate == b.fate,
        "short sentences": max(len(a.terms), len(b.terms)) <= SHORT,
        "far apart": high > FARTHEST * low,
    }
    return sum(LOG_ODDS[name] * sign for name, sign in signs.items())


def _settings_differ(ours: str, theirs: str) -> bool:
    found = ((setting.findall(ours), setting.findall(theirs)) for setting in _SETTINGS)
    return any(
        a and b and not any(name in theirs for name in a) and not any(name in ours for name in b)
        for a, b in found
    )


def _is_also_given(claim: Claim, rival: Claim, others: Sequence[Claim]) -> bool:
    """Whether the rival's document gives this very figure too, as fitly as the rival."""
    return any(
        other.figure.agrees_with(claim.figure)
        and not fates_differ(claim, other)
        and (other.sentence == rival.sentence or 2 * claim.cosine(other) >= claim.cosine(rival))
        for other in others
    )


def _conflicts(claims: Sequence[Claim]) -> Iterator[tuple[float, Claim, Claim]]:
    given = defaultdict(list)
    for claim in claims:
        given[claim.sentence.document, claim.thing].append(claim)
    values = {key: {claim.figure.low for claim in same} for key, same in given.items()}
    index: dict[tuple[str, str], deque[Claim]] = defaultdict(lambda: deque(maxlen=NEIGHBOURS))
    for b in claims:
        here = b.sentence.document, b.thing
        postings = [index[b.thing, term] for term in b.context]
        for a, shared_terms in Counter(chain.from_iterable(postings)).items():
            there = a.sentence.document, a.thing
            if shared_terms == 1 and len(b.context) > 12:  # not worth the time to compare
                continue
            if there == here or fates_differ(a, b) or a.figure.agrees_with(b.figure):
                continue
            odds = _log_odds(
                a, b, len((values[here] ^ values[there]) - {a.figure.low, b.figure.low})
            )
            if odds >= SAME_THING and not (
                _is_also_given(a, b, given[here]) or _is_also_given(b, a, given[there])
            ):
                yield odds, a, b
        for posting in postings:
            posting.append(b)


def _disputes(claims: Sequence[Claim]) -> list[list[Claim]]:
    """Conflicts that share a figure are one dispute, with a claim for each of its values."""
    disputes: list[list[Claim]] = []
    dispute_of: dict[tuple[str, str, float], list[Claim]] = {}
    for _, *pair in sorted(_conflicts(claims), key=lambda conflict: -conflict[0]):
        keys = [(claim.thing, claim.fate, claim.figure.low) for claim in pair]
        dispute = dispute_of.get(keys[0]) or dispute_of.get(keys[1])
        if not dispute:
            disputes.append(dispute := list(pair))
        for key, claim in zip(keys, pair, strict=True):
            if dispute_of.setdefault(key, dispute) is not dispute or len(dispute) == MOST_LISTED:
                continue
            said = (
                c.sentence == claim.sentence or c.figure.agrees_with(claim.figure) for c in dispute
            )
            if not any(said):
                dispute.append(claim)
    return disputes
