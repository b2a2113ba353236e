"""Which language a passage is in, as far as splitting and scoring need to know.

A passage may be a single line, and English must never be taken for anything else. So the cues are
the script and the commonest words, and whatever shows no clear cue is English.
"""

import re
import unicodedata
from collections import Counter

from graphsum.text.chinese import HAN, KANA, is_chinese
from graphsum.text.lexicon import word_lists, word_set
from graphsum.text.words import UNSPACED, count_words

UNKNOWN = "und"  # not English, and without rules of its own

_WORDS = {language: frozenset(words) for language, words in word_lists("commonest words").items()}
_FOREIGN_WORDS = frozenset().union(*_WORDS.values()) - _WORDS["en"]
_BORROWED = word_set("borrowed words", "en")

# By the first word of a letter's Unicode name.
_SCRIPTS = {
    "ARABIC": "ar", "ARMENIAN": "hy", "BENGALI": "bn", "CJK": "ja", "DEVANAGARI": "hi",
    "ETHIOPIC": "am", "GREEK": "el", "GUJARATI": "gu", "GURMUKHI": "pa", "HANGUL": "ko",
    "HIRAGANA": "ja", "KANNADA": "kn", "KATAKANA": "ja", "KHMER": "km", "LAO": "lo",
    "MALAYALAM": "ml", "MYANMAR": "my", "TAMIL": "ta", "TELUGU": "te", "THAI": "th",
}  # fmt: skip
_CYRILLIC = {"kk": "[әғқңөұүһ]", "uk": "[іїєґ]", "ru": "[ыэё]", "bg": r"ъ[^еюя]|\b(?:се|ще|е)\b"}

_NOT_LATIN = "\u0370-\u1cff\u1f00-\u1fff\u2d00-\u2ddf\u3040-\ud7ff\ufb50-\ufdff\ufe70-\ufefc"
_OTHER_SCRIPT = re.compile(f"[{_NOT_LATIN}]{{2,}}")  # a letter alone may be a symbol, like π
_LATIN_WORD = re.compile("[A-Za-z\u00c0-\u024f\u1e00-\u1eff]+")
_SYLLABLE = re.compile(f"[{HAN}{KANA}]")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def language_of(text: str) -> str:
    """An ISO 639 code."""
    if not text.isascii() and (language := "zh" if is_chinese(text) else _by_script(text)):
        return language
    return _by_words(text)


def lacks_spaces(text: str) -> bool:
    """Whether it is in Japanese, Thai, Lao, Khmer or Burmese."""
    if text.isascii() or not (_SYLLABLE.search(text) or _UNSPACED.search(text)):
        return False
    return language_of(text) in ("ja", "th", "lo", "km", "my")


def _by_script(text: str) -> str | None:
    """None where most words are in Latin letters."""
    other = " ".join(_OTHER_SCRIPT.findall(text))
    if not other or count_words(_SYLLABLE.sub("x ", other)) <= len(_LATIN_WORD.findall(text)):
        return None
    scripts = Counter[str]()
    for letter, count in Counter(filter(str.isalpha, other)).items():
        scripts[unicodedata.name(letter, "").partition(" ")[0]] += count
    script = max(scripts, key=scripts.__getitem__, default=None)
    if script == "CYRILLIC":
        return next((name for name, cue in _CYRILLIC.items() if re.search(cue, other)), "ru")
    if script == "CJK" and "HANGUL" in scripts:
        return "ko"
    return None if script is None else _SCRIPTS.get(script, UNKNOWN)


def _by_words(text: str) -> str:
    if text.count(" the ", 0, 2000) > min(len(text), 2000) // 300:  # spares most English the rest
        return "en"
    words = set(text.split())  # with their case, since names such as Los Angeles say nothing
    words.add(text.lstrip().partition(" ")[0].lower())
    english = len(words & _WORDS["en"])
    if (common := words & _FOREIGN_WORDS) - _BORROWED:
        language = max(_WORDS, key=lambda name: len(common & _WORDS[name]))
        if len(common & _WORDS[language]) > 2 * english + 1:
            return language
    if english or text.isascii():
        return "en"
    accented = [w for w in filter(_LATIN_WORD.fullmatch, words) if w.islower() and not w.isascii()]
    return UNKNOWN if len(accented) > max(2, len(words) // 5) else "en"
