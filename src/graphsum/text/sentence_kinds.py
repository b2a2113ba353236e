"""What kind of text a sentence is, by a logistic regression over its words, shape and place.

scripts/fit_sentence_kinds.py fits the weights to model-written examples.
"""

import html
import json
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby, pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from graphsum.text.analysis import Analysis
from graphsum.text.chinese import HAN
from graphsum.text.lexicon import stop_words
from graphsum.text.sentences import ends_sentence

# In a personal sentence, its writer or reader appears. A fragment is a headline, or is broken.
KINDS = ("statement", "personal", "fragment", "boilerplate")
BOILERPLATE = KINDS.index("boilerplate")
PRONOUNS = frozenset(["i", "me", "my", "we", "our", "you", "your"])
Place = Literal["head", "body", "foot", "line of a credit"]  # in its document

# The larger a feature's value, the less the fit's penalty holds its weight back.
CONTENT = 2.0  # of a word of content, against a stop word
PAIR = 1.5  # of two words in a row, against one

_TOKEN = re.compile(rf"[{HAN}]|[^\W\d_{HAN}]+|\d+|“”|\.\.\.|\S")
_OPENERS = ("The", "A", "An", "In", "On", "When", "It", "After", "This", "As", "For", "There")
_MARKS = dict.fromkeys("/|@©#>?!", 1.0) | dict.fromkeys(PRONOUNS, 0.3)
_PAST = frozenset(["Ved", "said", "was", "were", "had", "did"])
_BEFORE_ADJECTIVE = frozenset(["-", "a", "an", "the", "his", "their", "is", "are"])
_APPENDED_DATE = re.compile(r"(?<!on Xx )(?<!is Xx ), (?:Xx|Word) (?:\. )?00? , 0000")  # of shapes
_SIDE = re.compile(r"[,(] ?(?:\w+ from |far )?(?:left|right|cent(?:er|re)) ?[,)]")
_CLOCK = re.compile(r"\b\d\d?: ?\d\d\b(?! ?(?:[ap]\.?m|[AP]\.M|:))")
_ENTITY = re.compile(r"&#?\w+;")
_SAME = str.maketrans({"’": "'", "‘": "'", "…": "...", "–": "—"})


def chances(sentences: Sequence[str], places: Sequence[Place]) -> NDArray[np.float64]:
    """[sentences, KINDS]"""
    rows, weights = _model()
    odds = weights[[rows[f"stands in the {place}"] for place in places]]
    odds = np.exp(odds + np.reshape(list(map(_log_odds, sentences)), odds.shape))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def features(text: str) -> dict[str, float]:
    """What others said is left out, so that a quoted plea or `I` does not count."""
    sentence = Analysis(text)
    own = html.unescape(sentence.quotations.replaced("“”", keep_open=True)).translate(_SAME)
    if own.endswith("“”") and ends_sentence(sentence.quotations.text):
        own += "."  # which stood inside the quotation
    tokens = _TOKEN.findall(own)
    words = ["<s>", *("0" if token.isdigit() else token.lower() for token in tokens), "</s>"]
    shapes = ["<s>", *(shape for shape, _ in groupby(map(_shape, tokens))), "</s>"]
    ends = (shapes[:2], shapes[:3], shapes[:4], shapes[-2:], shapes[-3:], shapes[-4:])
    is_content = {word: word.isalpha() and word not in stop_words() for word in words}
    grams = dict.fromkeys(map(" ".join, ends), 1.0)
    grams |= {word: CONTENT ** is_content[word] for word in words}
    grams |= {
        f"{a} {b}": PAIR * CONTENT ** (is_content[a] or is_content[b]) for a, b in pairwise(words)
    }
    # A long sentence has more words by chance, so each counts for less. Its opening does not.
    found = {name: 2 * value / len(words) ** 0.5 for name, value in grams.items()}
    found |= {f"opens with {word}": 1.0 for word in words[1:4] if word not in stop_words()}
    found |= {f"has the mark {word}": _MARKS[word] for word in words if word in _MARKS}
    return found | dict.fromkeys(_form(sentence, shapes), 1.0)


def _form(sentence: Analysis, shapes: Sequence[str]) -> Iterator[str]:
    text, words = sentence.text, sentence.words
    capitals = sum(word[0].isupper() for word in words)
    twice = (
        words[i : i + n] == words[i + n : i + 2 * n] for n in (2, 3) for i in range(len(words) - n)
    )
    is_past = any(b in _PAST and a not in _BEFORE_ADJECTIVE for a, b in pairwise(shapes))
    is_dated = "0 , 0000" in " ".join(shapes)
    yield "the intercept term"
    yield f"length of {min(sentence.length.bit_length(), 6)} bits"
    yield f"capitals in {4 * capitals // (len(words) + 1)} quarters"
    signs = {
        "has no stop": not ends_sentence(sentence.quotations.text),
        "has an open quotation": sentence.quotations.is_open,
        "has an open bracket": text.count("(") != text.count(")"),
        "trails off at the end": "..." in shapes[-4:-1],
        "starts inside a sentence": sentence.inner_capitals and words[0].islower(),
        "has no letter": not any(map(str.isalpha, text)),
        "has an entity": _ENTITY.search(text),
        "has a clock's reading": _CLOCK.search(text),
        "says who is on which side": _SIDE.search(text),
        "has a name and a present tense": not is_past and "Xx Xx Vs" in " ".join(shapes[:9]),
        "starts with a mark": text[:1] in ",.;:)]”([",
        "is all in capitals": text.isupper(),
        "has the text of a link": "MORE" in words and not text.isupper(),
        "has two words twice": any(twice),
        "has a second opening": any(
            (before[0].isalnum() or before == ")")
            and word in _OPENERS
            and after not in ("Xx", "XX")
            for before, word, after in zip(shapes, shapes[1:], shapes[2:], strict=False)
        ),
        "has a past tense": is_past,
        "has a date and a past tense": is_dated and is_past,
        "has a date and no past tense": is_dated and not is_past,
        "has a date after a comma": _APPENDED_DATE.search(" ".join(shapes)),
    }
    yield from (name for name, is_shown in signs.items() if is_shown)


@lru_cache(maxsize=1 << 16)
def _shape(token: str) -> str:
    """Stop words and marks stay as they are."""
    if token.isdigit():
        return "0" * min(len(token), 4)
    if token.lower() in stop_words() or token == "said" or not token.isalpha():
        return token
    if token[0].isupper():
        return "XX" if token.isupper() else "Xx"
    return next((f"V{end}" for end in ("ed", "ing", "s") if token.endswith(end)), "Word")


@lru_cache(maxsize=1 << 15)
def _log_odds(text: str) -> NDArray[np.float64]:
    rows, weights = _model()
    known = {rows[name]: value for name, value in features(text).items() if name in rows}
    return np.asarray(np.fromiter(known.values(), float) @ weights[list(known)])


@cache
def _model() -> tuple[dict[str, int], NDArray[np.float64]]:
    """Each feature's row, and the weights: [features, KINDS]"""
    weights = json.loads((files("graphsum.text") / "sentence_kinds.json").read_bytes())["weights"]
    return {name: row for row, name in enumerate(weights)}, np.array(list(weights.values()))
