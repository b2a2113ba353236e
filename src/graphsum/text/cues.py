"""The cues of discourse in a paragraph, found with word lists rather than with a parser."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from graphsum.text.chinese import has_han, tagged
from graphsum.text.languages import language_of
from graphsum.text.lexicon import stop_words, word_set
from graphsum.text.names import WORD_OR_STOP, cluster_names
from graphsum.text.porter import stem

_MARKER = re.compile(
    r"""\W*(?:(?:
        however | but | yet | still | nevertheless | nonetheless | instead | though | otherwise
      | (?:by|in)\ contrast | on\ the\ other\ hand | even\ so | despite\ th(?:is|at)
      | moreover | furthermore | besides | also | and | additionally | in\ addition | similarly
      | likewise | indeed | in\ fact | for\ (?:example|instance) | in\ other\ words
      | meanwhile | then | later | earlier | afterwards? | finally | previously | since\ then
      | at\ the\ same\ time | so | thus | hence | therefore | consequently | as\ a\ result
      | in\ response | separately
    )\b | 但是? | 然而 | 不过 | 可是 | 相反 | 尽管如此 | 此外 | 另外 | 而且 | 并且 | 同时 | 与此同时
        | 另一方面 | 例如 | 比如 | 事实上 | 随后 | 之后 | 此后 | 此前 | 然后 | 接着 | 其次 | 最后
        | 因此 | 所以 | 于是 | 因而 | 为此 | 对此 | 总之
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_PRONOUN = re.compile(
    r"\W*(?:(?:he|she|it|they|his|her|its|their|this|that|these|those)\b|[他她它这该此]|其(?![次实]))",
    re.IGNORECASE,
)
_DEFINITE = word_set("discourse", "definite")
_BEFORE_NOUN = _DEFINITE | word_set("discourse", "before a noun")
_NOUN_ENDINGS = ("tion", "sion", "ment", "ance", "ence")
_NAME_TAGS = ("nr", "ns", "nt", "nz")


class Cues(NamedTuple):
    opens_with_marker: bool
    opens_with_pronoun: bool
    entities: set[str]
    terms: set[str]
    definite: set[str]  # the terms that it takes as known: "the bridge"
    verbs: set[str]
    nouns: set[str]  # as stems, so that "evacuation" meets "evacuated"


def opens_with_link(text: str) -> bool:
    """With a word such as `but` or `she`, which ties it to the text before."""
    return bool(_MARKER.match(text) or _PRONOUN.match(text))


def opens_with_pronoun(text: str) -> bool:
    return bool(_PRONOUN.match(text))


def find_cues(paragraphs: Sequence[str]) -> list[Cues]:
    english = [[] if _suits_jieba(text) else WORD_OR_STOP.findall(text) for text in paragraphs]
    names = cluster_names(english)
    return [
        _cues(text, tagged(text) if _suits_jieba(text) else [_tag(word, names) for word in words])
        for text, words in zip(paragraphs, english, strict=True)
    ]


def _suits_jieba(text: str) -> bool:
    """It also finds many of the words that Japanese writes in Han characters."""
    return has_han(text) and language_of(text) in ("zh", "ja")


def _tag(word: str, names: set[str]) -> tuple[str, str]:
    """With jieba's tags: nr for a name, v for a verb, vn for a verb's noun."""
    lower = word.lower()
    if word in names:
        return lower, "nr"
    if lower.endswith(("ed", "ing")):
        return lower, "v"
    return lower, "vn" if lower.removesuffix("s").endswith(_NOUN_ENDINGS) else "x"


def _cues(text: str, words: Sequence[tuple[str, str]]) -> Cues:
    cues = Cues(bool(_MARKER.match(text)), bool(_PRONOUN.match(text)), *(set() for _ in range(5)))
    for (before, _), (word, tag) in pairwise([("", ""), *words]):
        if word in stop_words() or len(word) < 2 or not word.isalnum():
            continue
        term = stem(word)
        cues.terms.add(term)
        if tag.startswith(_NAME_TAGS):
            cues.entities.add(word)
            continue
        if before in _DEFINITE:
            cues.definite.add(term)
        if tag == "vn" or before in _BEFORE_NOUN:
            cues.nouns.add(term)
        elif tag == "v":
            cues.verbs.add(term)
    return cues
