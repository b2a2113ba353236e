"""Which language a passage is in, as far as splitting and scoring need to know.

A passage may be a single line, and English must never be taken for anything else. So the signs are
the script and the commonest words, and whatever shows no clear sign is English.
"""

import re
import unicodedata
from collections import Counter

from graphsum.text.chinese import HAN, KANA, is_chinese
from graphsum.text.words import UNSPACED, count_words

UNKNOWN = "und"  # not English, and without rules of its own

# Words that English shares with another language, such as `in` and `die`, are mostly left out.
_COMMON_WORDS = {
    "en": "the and of to is that with for was are his her he she it this from by you has have at "
    "be not but after its their they who been were had said says about",
    "ca": "el la els les amb per que és una als dels del més aquest però va",
    "cs": "se na je že ve jako ale byl byla bylo jsou který která také po od při",
    "da": "og er det til på af med ikke en som har fra blev kl der den å av ble",
    "de": "der das und ist nicht ein eine einen mit von zu zum zur im für auf dem den des sich "
    "wird wurde sind nach bei auch sie er es wir aus vom beim dass als noch wieder",
    "es": "el la los las de del en que una por para con es se su al como más pero fue",
    "fi": "ja ei että oli hän se myös mutta ovat kun mukaan sekä joka ole",
    "fr": "le la les de des du un une et est dans que qui pour sur au aux pas il elle avec ce à en",
    "hu": "az és hogy nem egy meg már csak még szerint",
    "it": "il la di che è una un della del nel con le gli dei sono alla si ha più lo",
    "nl": "de het een en van dat niet op te zijn voor wordt ook aan er bij naar hij werd",
    "pl": "się nie na że jest przez przy od po jak ale oraz dla był była są",
    "pt": "os da das dos de em que uma um não com para na foi ao é se mais",
    "ro": "și în de la cu că pe este nu din pentru au fost",
    "sk": "sa na je že vo pre ako ale bol bola sú ktorý ktorá aj po od pri",
    "sv": "och är det att på av med inte en som har från för ett den",
    "tr": "ve bir bu için ile da de olarak daha çok sonra olan",
}
_WORDS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_FOREIGN_WORDS = frozenset().union(*_WORDS.values()) - _WORDS["en"]
# English has these in names and on menus, so alone they prove nothing.
_BORROWED = frozenset(
    {"à", "al", "au", "aux", "con", "da", "das", "de", "dei", "del", "della", "den", "der", "des"}
    | {"di", "dos", "du", "el", "en", "et", "il", "la", "las", "le", "les", "los", "van", "von"}
)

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
        return next((name for name, sign in _CYRILLIC.items() if re.search(sign, other)), "ru")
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
