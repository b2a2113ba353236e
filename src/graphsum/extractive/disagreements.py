"""Where the documents of a story give different figures for one thing, or one corrects another."""

import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from itertools import chain, takewhile
from math import hypot, log1p

from graphsum.extractive.passages import Passage
from graphsum.text.chinese import HAN
from graphsum.text.figures import Figure, figures_in
from graphsum.text.lexicon import stop_words, word_lists, word_set
from graphsum.text.porter import stem

REACH = 4  # a term this many terms from a figure counts half

_OUTCOMES = word_lists("outcomes")
_SAME_AS = {
    stem(word): name
    for name, words in (_OUTCOMES | word_lists("synonyms")).items()
    for word in (name, *words)
}
_EMPTY = word_set("uninformative", "beside a figure")
TOKEN = re.compile(rf"[{HAN}]|[^\W\d_{HAN}]+|\d+|[,;:.()，；、—]")

MOST_LISTED = 10  # disagreements, and sentences in one
NEIGHBOURS = 6  # earlier figures that a term is looked up in: this keeps the time linear
FARTHEST = 5  # figures more times apart than this are seldom of one thing
LONGEST = 2000  # characters; a longer sentence is a table
SHORT = 6  # terms of a sentence that has few to share
SAME_THING = 1.7  # log-odds
# Of each feature, in the log-odds that two documents' figures are of one thing.
_WEIGHTS_FILE = files("graphsum.extractive") / "disagreement_weights.json"
WEIGHTS = json.loads(_WEIGHTS_FILE.read_bytes())["weights"]

_SETTINGS = (  # when, where and whose: two sentences that differ in one are of two things
    re.compile(r"\b(?:(?:19|20)\d\d|(?:last|this|next) (?:year|month|week))\b"),
    re.compile(r"\b(?:in|In|at) (?:the )?([A-Z]\w+)"),
    re.compile(r"\b(?!The|She|Police)([A-Z]\w+[^\Ws]) (?!said)[a-z]{3,} [$£€]?\d"),
)

MOST_CORRECTIONS = 10
LEAST_COSINE = 0.12  # between a correction and what it corrects

_RETRACTION = re.compile(r"(?:earlier|previous) version of this [a-z ]{,25}(?:said|stated)([^;]+)")
_CORRECTS = re.compile(
    r"\bcorrect(?:ion|ed)\b|\brevis|(?:earlier|previous) version|更正|修正"
    r"|(?:first|initially|previously|earlier|originally|incorrectly|wrongly) (?:rep|said|stated)"
)
_WITHDRAWS = re.compile(  # what stands before the figure that a correction takes back
    r"(?:\b(?:not|from|rather than|instead of)(?: the| an?)?(?: earlier| initial)?(?: \w+ of)? "
    r"|而非|不是|由|从)$|(?:version|initially|previously|originally|incorrectly|wrongly)"
    r"\D{,40}(?:said|stated|reported|gave|put)\b[^\d,;]*$"
)


@dataclass(frozen=True, eq=False)
class Claim:
    """A figure, together with what its sentence says of it."""

    sentence: Passage
    figure: Figure
    thing: str  # its unit, or what it counts
    kind: frozenset[str]  # `police` in `12 police officers`; of an age, whose it is
    following: frozenset[str]
    outcome: str  # of the people counted
    context: dict[str, float]  # of unit length

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(map(term_of, TOKEN.findall(self.sentence.text.lower()))) - {""}

    def cosine(self, other: "Claim") -> float:
        return sum(weight * other.context.get(term, 0) for term, weight in self.context.items())


@lru_cache(maxsize=1 << 16)
def term_of(word: str) -> str:
    if not word.isalpha() or word in stop_words() or word in _EMPTY:
        return ""
    return _SAME_AS.get(stem(word), stem(word))


def claim_of(sentence: Passage, figure: Figure) -> Claim:
    before, after = TOKEN.findall(figure.before)[::-1], TOKEN.findall(figure.after)
    earlier, later = (list(filter(None, map(term_of, words))) for words in (before, after))
    outcomes = [
        (distance, term_of(word))
        for words in (before[:6], after[:7])
        for distance, word in enumerate(takewhile(lambda w: w.isalpha() and w != "and", words))
        if term_of(word) in _OUTCOMES
    ]
    outcome = min(outcomes)[1] if outcomes and figure.unit in ("", "人") else ""
    phrase = list(takewhile(lambda word: term_of(word) not in ("", *_OUTCOMES), after[:3]))
    head = next((i for i, word in enumerate(phrase) if word.endswith(("s", "people", "men"))), 0)
    thing, kind = term_of(phrase[head]) if phrase else "people" * bool(outcome), phrase[:head]
    if figure.unit:
        thing, kind = f"in {figure.unit}", []
    if figure.unit == "age":  # `34-year-old Ana Ruiz`, or `Ana Ruiz, a 34-year-old nurse`
        kind = phrase + (before[:4] if "," in before[:2] or not phrase else [])
    context: dict[str, float] = {}
    for terms in (earlier, later):
        for distance, term in enumerate(terms[:12]):
            context[term] = max(context.get(term, 0), REACH / (REACH + distance))
    length = hypot(*context.values())
    context = {term: weight / length for term, weight in context.items()}
    following = frozenset(map(term_of, after[:4])) - {"", thing}
    kinds = frozenset(map(term_of, kind)) - {""}
    return Claim(sentence, figure, thing, kinds, following, outcome, context)


def outcomes_differ(a: Claim, b: Claim) -> bool:
    return bool(a.outcome and b.outcome) and a.outcome != b.outcome


def disagreements_in(sentences: Sequence[Passage]) -> list[tuple[Passage, ...]]:
    """Corrections come first, then casualties, then what the documents say earliest."""
    read = (s for s in dict.fromkeys(sentences) if len(s.text) <= LONGEST)
    claims = [claim_of(s, figure) for s in read for figure in s.analysis.figures]
    withdrawn = dict.fromkeys(filter(is_withdrawn, claims))
    standing = [claim for claim in claims if claim not in withdrawn]
    corrections = [*corrected_figures(list(withdrawn), standing), *corrected_words(sentences)]
    disputes = _disputes([claim for claim in standing if claim.thing])
    disputes.sort(
        key=lambda d: (not any(c.outcome for c in d), min(c.sentence.paragraph for c in d))
    )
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
    features = {
        "intercept": 1,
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
        "people with one outcome": bool(a.outcome) and a.outcome == b.outcome,
        "short sentences": max(len(a.terms), len(b.terms)) <= SHORT,
        "far apart": high > FARTHEST * low,
    }
    return sum(WEIGHTS[name] * value for name, value in features.items())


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
        and not outcomes_differ(claim, other)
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
            if there == here or outcomes_differ(a, b) or a.figure.agrees_with(b.figure):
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
        keys = [(claim.thing, claim.outcome, claim.figure.low) for claim in pair]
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


def is_withdrawn(claim: Claim) -> bool:
    before, after = claim.figure.before, claim.figure.after
    return bool(_WITHDRAWS.search(before) and _CORRECTS.search(f"{before} {after}"))


def corrected_figures(
    withdrawn: Sequence[Claim], standing: Sequence[Claim]
) -> Iterator[tuple[Passage, Passage]]:
    """A sentence that still gives a figure, and another document's correction of it."""
    aware = {(claim.sentence.document, claim.figure.low) for claim in withdrawn}
    for value, old in {c.figure.low: c for c in withdrawn[:MOST_CORRECTIONS]}.items():
        same = [c for c in standing if c.figure.low == value and c.figure.unit == old.figure.unit]
        rated = [
            (old.cosine(c), c)
            for c in same
            if (c.sentence.document, value) not in aware and not outcomes_differ(old, c)
        ]
        if rated and (best := max(rated, key=lambda pair: pair[0]))[0] > LEAST_COSINE:
            yield best[1].sentence, old.sentence


def corrected_words(sentences: Sequence[Passage]) -> Iterator[tuple[Passage, Passage]]:
    """Likewise, a sentence with all the words that a correction takes back."""
    lowered = [(sentence, sentence.text.lower()) for sentence in sentences]
    notes = [
        (s, m[1]) for s, text in lowered if "version" in text and (m := _RETRACTION.search(text))
    ]
    aware = {note.document for note, _ in notes}
    for note, wrong in notes[:MOST_CORRECTIONS]:
        words = set(filter(term_of, TOKEN.findall(wrong)))
        if len(words) > 2 and not figures_in(wrong):
            saying = (s for s, text in lowered if all(word in text for word in words))
            if source := next((s for s in saying if s.document not in aware), None):
                yield source, note
