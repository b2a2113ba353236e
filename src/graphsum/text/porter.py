"""Porter's stemmer (1980), with the departures of NLTK's default mode, each marked "NLTK".

The release's graphs and rouge-score use those stems. Importing NLTK for them takes seconds.
"""

from functools import lru_cache

# NLTK: words that the rules get wrong.
_IRREGULAR = {
    **{word: word for word in ("sky", "news", "howe", "proceed", "exceed", "succeed")},
    **{word + end: word for word in ("inning", "outing", "canning") for end in ("", "s")},
    "skies": "sky",
    "dying": "die",
    "lying": "lie",
    "tying": "tie",
}

# Of the suffixes in a step, only the longest that the word has is tried.
_STEP_2 = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize",
    "alli": "al", "entli": "ent", "eli": "e", "ousli": "ous", "ization": "ize", "ation": "ate",
    "ator": "ate", "alism": "al", "iveness": "ive", "fulness": "ful", "ousness": "ous",
    "aliti": "al", "iviti": "ive", "biliti": "ble",
    "bli": "ble", "fulli": "ful", "logi": "log",  # NLTK; the paper has only "abli"
}  # fmt: skip
_STEP_3 = {
    "icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": "",
}  # fmt: skip
_STEP_4 = (
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ion", "ou",
    "ism", "ate", "iti", "ous", "ive", "ize",
)  # fmt: skip
_SUFFIXES_2, _SUFFIXES_3 = tuple(_STEP_2), tuple(_STEP_3)
_ENDINGS = ("s", "e", "ed", "ing", "y", "ll", *_STEP_2, *_STEP_3, *_STEP_4)  # of all the steps

_LETTER_KINDS = bytes(ord("v" if chr(code) in "aeiou" else "c") for code in range(256))


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """The stem, in lower case."""
    lower = word.lower()
    if len(word) <= 2 or lower in _IRREGULAR:  # NLTK
        return _IRREGULAR.get(lower, lower)
    if not lower.endswith(_ENDINGS):
        return lower
    return _step_5(_step_4(_step_3(_step_2(_step_1c(_step_1b(_step_1a(lower)))))))


def _pattern(word: str) -> str:
    """A "v" for each vowel, which y is after a consonant, and a "c" for any other character."""
    pattern = word.encode("ascii", "replace").translate(_LETTER_KINDS).decode()
    if "y" not in word:
        return pattern
    kinds = list(pattern)
    for index in range(1, len(word)):
        if word[index] == "y" and kinds[index - 1] == "c":
            kinds[index] = "v"
    return "".join(kinds)


def _measure(word: str) -> int:
    """The paper's m."""
    return _pattern(word).count("vc")


def _is_short(word: str) -> bool:
    """The paper's "m = 1 and *o", as in "hop". NLTK: also a vowel and a consonant alone."""
    pattern = _pattern(word)
    ends_short = pattern.endswith("cvc") and word[-1] not in "wxy"
    return pattern == "vc" or (ends_short and pattern.count("vc") == 1)


def _split(word: str, suffixes: tuple[str, ...]) -> tuple[str, str]:
    """The word without the longest of the suffixes, and that suffix, which may be empty."""
    if not word.endswith(suffixes):
        return word, ""
    suffix = max(filter(word.endswith, suffixes), key=len)
    return word.removesuffix(suffix), suffix


def _step_1a(word: str) -> str:
    """Plurals. NLTK: "ties" keeps its e."""
    if word.endswith("sses") or (word.endswith("ies") and len(word) != 4):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _step_1b(word: str) -> str:
    """Participles."""
    base, suffix = _split(word, ("ied", "eed", "ed", "ing"))
    if suffix == "ied":  # NLTK: like "ies"
        return base + ("ie" if len(base) == 1 else "i")
    if suffix == "eed":
        return base + "ee" if _measure(base) else word
    if not suffix or "v" not in (pattern := _pattern(base)):
        return word
    if base.endswith(base[-1] * 2) and pattern[-1] == "c":
        return base if base[-1] in "lsz" else base[:-1]
    if base.endswith("*d"):  # NLTK also takes the paper's sign for a double consonant literally
        return base[:-2] + "d"
    return base + "e" if base.endswith(("at", "bl", "iz")) or _is_short(base) else base


def _step_1c(word: str) -> str:
    """NLTK: y becomes i only after a consonant that is not the first letter."""
    if word.endswith("y") and len(word) > 2 and _pattern(word)[-2] == "c":
        return word[:-1] + "i"
    return word


def _step_2(word: str) -> str:
    """NLTK: the l of "logi" counts toward m, and what "alli" leaves takes the step again."""
    base, suffix = _split(word, _SUFFIXES_2)
    if not suffix or not _measure(base + "l" if suffix == "logi" else base):
        return word
    return _step_2(base + "al") if suffix == "alli" else base + _STEP_2[suffix]


def _step_3(word: str) -> str:
    base, suffix = _split(word, _SUFFIXES_3)
    return base + _STEP_3[suffix] if suffix and _measure(base) else word


def _step_4(word: str) -> str:
    base, suffix = _split(word, _STEP_4)
    if suffix == "ion" and not base.endswith(("s", "t")):
        return word
    return base if suffix and _measure(base) > 1 else word


def _step_5(word: str) -> str:
    """A final e, and a double l."""
    if word.endswith("e") and _measure(base := word[:-1]) and not _is_short(base):
        word = base
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word
