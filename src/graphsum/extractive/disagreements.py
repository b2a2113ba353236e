"""Where the documents of a story give different figures for one thing, or one corrects another."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, takewhile
from math import hypot, log

from graphsum.extractive.passages import Passage
from graphsum.text.chinese import HAN
from graphsum.text.figures import Figure, figures_in
from graphsum.text.porter import stem
from graphsum.text.terms import stop_words

MOST_LISTED = 10  # disagreements, and sentences in one
NEIGHBOURS = 6  # earlier figures that a term is looked up in: this keeps the time linear
# Set by reading what Multi-News's validation clusters list; see benchmarks/disagreements.py.
SAME_THING = 0.48  # the likeness from which two figures are of one thing
REACH = 4  # a term this many terms from a figure counts half
CLUE = 0.12  # what a likeness gains or loses by each clue
CROWDING = 0.09  # and loses by the log of the values that the two documents have for such things
FARTHEST = 3  # figures more times apart than this are seldom of one thing

_OUTCOMES = (
    "dead death die kill fatality perish toll bodies 死 亡 难",
    "hurt injure injury wound 伤",
    "missing unaccounted 踪",
    "arrest detain custody",
    "evacuate evacuation displace flee fled",
)
_SYNONYMS = (
    "people person resident victim passenger protester demonstrator others lives",
    "home house",
    "cost price",
    "worker employee staff job",
)
_SAME_AS = {stem(w): words.split()[0] for words in _OUTCOMES + _SYNONYMS for w in words.split()}
_FATES = frozenset(words.split()[0] for words in _OUTCOMES)
_EMPTY = frozenset({"said", "says", "say", "told", "according", "would", "also", "mr", "ms", "u"})
_DURATIONS = ("day", "week", "month", "year")
_TOKEN = re.compile(rf"[{HAN}]|[^\W\d_{HAN}]+|\d+|[,;:.()，；、—]")
_SETTINGS = (  # when, where and whose: two sentences that differ in one are of two things
    re.compile(r"\b(?:(?:19|20)\d\d|(?:last|this|next) (?:year|month|week))\b"),
    re.compile(r"\b(?:in|In|at) (?:the )?([A-Z]\w+)"),
    re.compile(r"\b(?!The|She|Police)([A-Z]\w+[^\Ws]) (?!said)[a-z]{3,} [$£€]?\d"),
)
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
class _Claim:
    """A figure, and what its sentence says of it."""

    sentence: Passage
    figure: Figure
    thing: str  # its unit, or what it counts
    kind: frozenset[str]  # `police` in `12 police officers`; of an age, whose it is
    following: frozenset[str]
    fate: str  # of the people counted
    context: dict[str, float]  # of unit length


def disagreements_in(sentences: Sequence[Passage]) -> list[tuple[Passage, ...]]:
    """Corrections come first, then casualties, then what the documents say earliest."""
    claims = [_claim(s, figure) for s in dict.fromkeys(sentences) for figure in figures_in(s.text)]
    withdrawn = dict.fromkeys(filter(_is_withdrawn, claims))
    standing = [claim for claim in claims if claim not in withdrawn]
    corrections = [*_corrected_figures(list(withdrawn), standing), *_corrected_words(sentences)]
    disputes = _disputes([claim for claim in standing if claim.thing])
    disputes.sort(key=lambda d: (not any(c.fate for c in d), min(c.sentence.paragraph for c in d)))
    corrected = {old for old, _ in corrections}
    found: list[tuple[Passage, ...]] = [*corrections]
    for dispute in disputes:
        entry = tuple(sorted((claim.sentence for claim in dispute), key=lambda s: s.document))
        if corrected.isdisjoint(entry):
            found.append(entry)
    return list(dict.fromkeys(found))[:MOST_LISTED]


@lru_cache(maxsize=1 << 16)
def _term(word: str) -> str:
    if not word.isalpha() or word in stop_words() or word in _EMPTY:
        return ""
    return _SAME_AS.get(stem(word), stem(word))


def _claim(sentence: Passage, figure: Figure) -> _Claim:
    before, after = _TOKEN.findall(figure.before)[::-1], _TOKEN.findall(figure.after)
    earlier, later = (list(filter(None, map(_term, words))) for words in (before, after))
    fates = [
        (distance, _term(word))
        for words in (before[:6], after[:7])
        for distance, word in enumerate(takewhile(lambda w: w.isalpha() and w != "and", words))
        if _term(word) in _FATES
    ]
    fate = min(fates)[1] if fates and figure.unit in ("", "人") else ""
    phrase = list(takewhile(lambda word: _term(word) not in ("", *_FATES), after[:3]))
    head = next((i for i, word in enumerate(phrase) if word.endswith(("s", "people", "men"))), 0)
    thing, kind = _term(phrase[head]) if phrase else "people" * bool(fate), phrase[:head]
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
    following = frozenset(map(_term, after[:4])) - {"", thing}
    kinds = frozenset(map(_term, kind)) - {""}
    return _Claim(sentence, figure, thing, kinds, following, fate, context)


def _fates_differ(a: _Claim, b: _Claim) -> bool:
    return bool(a.fate and b.fate) and a.fate != b.fate


def _likeness(a: _Claim, b: _Claim) -> float:
    """How alike two claims are, their values aside."""
    if _fates_differ(a, b):
        return 0
    cosine = sum(a.context[term] * b.context[term] for term in a.context if term in b.context)
    clues = bool(a.following & b.following) + 1.5 * bool(a.fate and b.fate) - (a.fate != b.fate)
    if a.figure.unit == "age":
        clues += 1 if a.kind & b.kind else -3
    elif a.kind.isdisjoint(b.kind):
        clues -= 4 if a.kind and b.kind else bool(a.kind or b.kind)
    return cosine + CLUE * clues


def _doubt(a: _Claim, b: _Claim) -> float:
    """What speaks for two like claims being of different things after all."""
    texts = a.sentence.text, b.sentence.text
    for ours, theirs in (map(setting.findall, texts) for setting in _SETTINGS):
        shared = any(name in texts[1] for name in ours) or any(name in texts[0] for name in theirs)
        if ours and theirs and not shared:
            return 1
    low, high = sorted((a.figure.low, b.figure.low))
    if any({low, high} <= {figure.low for figure in figures_in(text)} for text in texts):
        return 1
    is_commonplace = a.figure.unit in _DURATIONS or (high < 10 and not (a.figure.unit or a.fate))
    return CLUE * (3 * (high > FARTHEST * low) + is_commonplace)


def _also_given(claim: _Claim, others: Sequence[_Claim]) -> float:
    """How surely the other document gives this very figure too, in another place."""
    same = (other for other in others if other.figure.agrees_with(claim.figure))
    alike = (_likeness(claim, other) for other in same if not _fates_differ(claim, other))
    return max((2 * CLUE + max(likeness, 0) for likeness in alike), default=0)


def _conflicts(claims: Sequence[_Claim]) -> Iterator[tuple[float, _Claim, _Claim]]:
    given = defaultdict(list)
    for claim in claims:
        given[claim.sentence.document, claim.thing].append(claim)
    values = {key: len({c.figure.low for c in same}) for key, same in given.items()}
    index: dict[tuple[str, str], deque[_Claim]] = defaultdict(lambda: deque(maxlen=NEIGHBOURS))
    for b in claims:
        here = b.sentence.document, b.thing
        postings = [index[b.thing, term] for term in b.context]
        for a, shared_terms in Counter(chain.from_iterable(postings)).items():
            there = a.sentence.document, a.thing
            is_remote = shared_terms == 1 and len(b.context) > 6  # not worth the time to compare
            if is_remote or there == here or a.figure.low == b.figure.low:
                continue
            score = _likeness(a, b) - CROWDING * log(values[here] * values[there])
            if score < SAME_THING or a.figure.agrees_with(b.figure):
                continue
            score -= _doubt(a, b) + _also_given(a, given[here]) + _also_given(b, given[there])
            if score >= SAME_THING:
                yield score, a, b
        for posting in postings:
            posting.append(b)


def _disputes(claims: Sequence[_Claim]) -> list[list[_Claim]]:
    """Conflicts that share a figure are one dispute, with a claim for each of its values."""
    disputes: list[list[_Claim]] = []
    dispute_of: dict[tuple[str, str, float], list[_Claim]] = {}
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


def _is_withdrawn(claim: _Claim) -> bool:
    before, after = claim.figure.before, claim.figure.after
    return bool(_WITHDRAWS.search(before) and _CORRECTS.search(f"{before} {after}"))


def _corrected_figures(
    withdrawn: Sequence[_Claim], standing: Sequence[_Claim]
) -> Iterator[tuple[Passage, Passage]]:
    """A sentence that still gives a figure, and another document's correction of it."""
    aware = {(claim.sentence.document, claim.figure.low) for claim in withdrawn}
    for value, old in {c.figure.low: c for c in withdrawn[:MOST_LISTED]}.items():
        same = [c for c in standing if c.figure.low == value and c.figure.unit == old.figure.unit]
        rated = [(_likeness(old, c), c) for c in same if (c.sentence.document, value) not in aware]
        if rated and (best := max(rated, key=lambda pair: pair[0]))[0] > 2 * CLUE:
            yield best[1].sentence, old.sentence


def _corrected_words(sentences: Sequence[Passage]) -> Iterator[tuple[Passage, Passage]]:
    """Likewise, a sentence with all the words that a correction takes back."""
    lowered = [(sentence, sentence.text.lower()) for sentence in sentences]
    notes = [
        (s, m[1]) for s, text in lowered if "version" in text and (m := _RETRACTION.search(text))
    ]
    aware = {note.document for note, _ in notes}
    for note, wrong in notes[:MOST_LISTED]:
        words = set(filter(_term, _TOKEN.findall(wrong)))
        if len(words) > 2 and not figures_in(wrong):
            saying = (s for s, text in lowered if all(word in text for word in words))
            if source := next((s for s in saying if s.document not in aware), None):
                yield source, note
