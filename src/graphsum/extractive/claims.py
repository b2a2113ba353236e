"""A figure, together with what its sentence says of it."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from math import hypot

from graphsum.extractive.passages import Passage
from graphsum.text.chinese import HAN
from graphsum.text.figures import Figure
from graphsum.text.porter import stem
from graphsum.text.terms import stop_words

REACH = 4  # a term this many terms from a figure counts half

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
TOKEN = re.compile(rf"[{HAN}]|[^\W\d_{HAN}]+|\d+|[,;:.()，；、—]")


@dataclass(frozen=True, eq=False)
class Claim:
    sentence: Passage
    figure: Figure
    thing: str  # its unit, or what it counts
    kind: frozenset[str]  # `police` in `12 police officers`; of an age, whose it is
    following: frozenset[str]
    fate: str  # of the people counted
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
    fates = [
        (distance, term_of(word))
        for words in (before[:6], after[:7])
        for distance, word in enumerate(takewhile(lambda w: w.isalpha() and w != "and", words))
        if term_of(word) in _FATES
    ]
    fate = min(fates)[1] if fates and figure.unit in ("", "人") else ""
    phrase = list(takewhile(lambda word: term_of(word) not in ("", *_FATES), after[:3]))
    head = next((i for i, word in enumerate(phrase) if word.endswith(("s", "people", "men"))), 0)
    thing, kind = term_of(phrase[head]) if phrase else "people" * bool(fate), phrase[:head]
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
    return Claim(sentence, figure, thing, kinds, following, fate, context)


def fates_differ(a: Claim, b: Claim) -> bool:
    return bool(a.fate and b.fate) and a.fate != b.fate
