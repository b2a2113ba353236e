"""Numbers, and the amounts among them: not dates, years, times or labels (`Route 66`)."""

import re
from dataclasses import dataclass
from functools import cache

from graphsum.settings.search import RULES_VERSION
from graphsum.text.chinese import HAN
from graphsum.text.lexicon import unknown_to, word_lists

_NUMBERS = word_lists("numbers")
_VALUES = {word: value for value, word in enumerate(_NUMBERS["small"], 1)}
_VALUES |= {word: 10 * value for value, word in enumerate(_NUMBERS["tens"], 2)}
_IN_DIGITS = {word: str(value) for word, value in _VALUES.items() if 2 <= value <= 20}
_SCALES = dict(zip(_NUMBERS["scales"], (12, 100, 1e3, 1e6, 1e9, 1e12), strict=True))
_SCALES |= {"k": 1e3, "m": 1e6, "bn": 1e9, "千": 1e3, "万": 1e4, "亿": 1e8}
_UNITS = {  # name: its spellings
    "%": "%|％|per ?cent|pct",
    "age": "(?:years?|yrs?)[ -]+old|years of age|岁",
    "$": "dollars?",
    "£": "pounds sterling",
    "€": "euros?",
    "km": "km|kilomet(?:er|re)s?|公里",
    "metre": "m|met(?:er|re)s?|米",
    "mile": "miles?",
    "foot": "ft|foot|feet",
    "inch": "inch(?:es)?",
    "pound": "lbs?|pounds?",
    "kg": "kg|kilos?|kilograms?",
    "mph": "mph",
} | {unit: f"{unit}s?" for unit in ("second", "minute", "hour", "day", "week", "month", "year")}
_HEDGES = {
    "over": "more than|over|at least|above|upwards? of|exceed(?:s|ed|ing)?|超过|至少|逾",
    "under": "(?:less|fewer) than|no more than|under|up to|at most|as (?:many|much) as|不到",
    "about": "about|around|some|roughly|approximately|estimated|nearly|almost|close to|约|近",
}
_SLACK = {"": (1, 1), "about": (0.88, 1.12), "over": (1, 1.45), "under": (0.7, 1)}


def _any_of(spellings: dict[str, str]) -> str:
    return "|".join(f"({pattern})" for pattern in spellings.values())


_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?:\.\d{1,9})?(?![.,]?\d)"
_WORD = rf"(?:{'|'.join(_VALUES)})\b"
_SCALE = rf"(?:{'|'.join(_NUMBERS['scales'])})\b"
_SPELLED = rf"(?:{_WORD}|(?:half )?a {_SCALE})(?:(?:[ -]|(?<=dred) and ){_WORD}|[ -]{_SCALE}){{,8}}"
_NUMBER = rf"{_DIGITS}(?:[ -]?{_SCALE}| ?bn\b|k\b|[千万亿]{{1,2}})?|{_SPELLED}"
_FIGURE = re.compile(
    rf"(?<![a-z\d.:/#@_])(?<!\d,)(?P<currency>[$£€] ?)?(?P<first>{_NUMBER})"
    rf"(?:(?P<link> to | or | and | ?[-–至到] ?)[$£€]?(?P<last>{_NUMBER}))?"
)
_UNIT = re.compile(rf"[ 多余-]*(?:{_any_of(_UNITS)})(?![a-z])")
_HEDGE = re.compile(rf"(?<![a-z])(?:{_any_of(_HEDGES)}) ?$")
_MONTH = (
    r"(?:jan|feb|apr|aug|sept?|oct|nov|dec|january|february|march|april|may|june|july|august"
    r"|september|october|november|december)\b"
)
_NO_AMOUNT_AFTER = re.compile(
    rf"[a-z]|[:/]\s?\d|-\d| ?[ap]\. ?m\b| [ap]m\b| o ?['’] ?clock| (?!may|march){_MONTH}"
    r"| (?:bce?|ad)\b| ?[月日号点时]|[ -](?:third|quarter|fifth)s?\b"
)
_NO_AMOUNT_BEFORE = re.compile(rf"(?:\b{_MONTH}\.? |\bno\. |\d ?[:-] ?|/ ?|[a-z]-|第)$")
_LABEL = re.compile(r"[^\s\"“:] [A-Z]\w* $")
_NAME_BEFORE = re.compile(r"[A-Z][\w'’-]+(?:,| \() ?(?:now |who is )?$")
_AGE_BEFORE = re.compile(r"\b(?:aged?|age of|s?he (?:was|is)) $")
_DIGIT, _LETTERS = re.compile(r"\d"), re.compile("[a-z]+")
_NUMBER_WORDS = frozenset([*_VALUES, *_SCALES])
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_PERSON = re.compile(r" (?:person|man|woman|child|dead|death)\b")
_TOKENISED = re.compile(r"(?<=\d,) (?=\d{3}\b)")  # `3, 000`
_CHINESE_MEASURE = re.compile(f"[多余]?([{HAN}])")


@dataclass(frozen=True)
class Figure:
    low: float
    high: float  # the same, unless it is a range
    unit: str  # empty for a count, whose thing opens `after`
    hedge: str  # "about", "over", "under" or empty
    before: str  # the rest of the sentence, in lower case
    after: str
    span: tuple[int, int]  # with its hedge and unit

    def agrees_with(self, other: "Figure") -> bool:
        """Whether hedges and rounding explain the difference."""
        if self.hedge == other.hedge == "over":  # `at least 12` and `at least 15` are two tolls
            small, large = sorted((self.low, other.low))
            return large - small < min(_step(small), small / 2) or small == large
        (low, high), (other_low, other_high) = self._bounds(), other._bounds()
        return low <= other_high and other_low <= high

    def _bounds(self) -> tuple[float, float]:
        """A small count is exact. Any other figure may be rounded at its last digit."""
        rounding = 0.49 * _step(self.low)
        if self.low < 100 and self.unit in ("", "age", "人"):
            rounding = 0
        elif 10 <= self.low < 1e6:
            rounding = min(rounding, 0.05 * self.low)
        less, more = _SLACK[self.hedge]
        low = min(self.low * less, self.low - rounding)
        return low, max(self.high * more, self.high + rounding)


def _step(value: float) -> float:
    """The place of the last digit that is not zero: 100 for 1,200."""
    digits, exponent = f"{value:.9e}".split("e")
    return 10.0 ** (int(exponent) + 2 - len(digits.rstrip("0")))


def is_number(word: str, rules_version: int = RULES_VERSION) -> bool:
    return word[0].isdigit() or word.lower() in _spelled_numbers(rules_version)


@cache
def _spelled_numbers(rules_version: int) -> frozenset[str]:
    """Without `one`, which is mostly a pronoun."""
    return frozenset([*_VALUES, *_NUMBERS["scales"]]) - {"one", *unknown_to(rules_version)}


def normal_form(word: str) -> str:
    """The same for any letter case, for `1,200` and `1200`, and for `two` and `2`."""
    word = word.lower()
    return _IN_DIGITS.get(word) or word.replace(",", "")


def figures_in(sentence: str) -> list[Figure]:
    if sentence.islower():
        sentence = _TOKENISED.sub("", sentence)
    text = sentence.replace("İ", "I").lower()  # the one letter that lower case makes longer
    if not _DIGIT.search(text) and _NUMBER_WORDS.isdisjoint(_LETTERS.findall(text)):
        return []  # most sentences, and far sooner than a search would tell
    figures, position = [], 0
    while match := _FIGURE.search(text, position):
        last, start = match["last"], match.start()
        if last and match["link"] == " and " and not text.endswith("between ", 0, start):
            last = None
        if match["link"] == " to " and text.endswith("from ", 0, start):  # a change
            last = None
        position = match.end("last" if last else "first")
        if figure := _figure(sentence, text, match, last, position):
            figures.append(figure)
    return figures


def _figure(
    cased: str, text: str, match: re.Match[str], last: str | None, end: int
) -> Figure | None:
    start, first, unit = match.start(), match["first"], (match["currency"] or "").strip()
    lead = slice(max(start - 30, 0), start)
    if unit and re.match(r"m\b", text[end : end + 2]):
        first, last, end = (first, f"{last}m", end + 1) if last else (f"{first}m", None, end + 1)
    low, high = _value(first), _value(last or first)
    if last and (scale := re.search(r"\w+illion$|thousand$|[m万亿]$", last)) and low < high / 1000:
        low *= _SCALES[scale[0]]  # `2 to 3 million`
    if not unit and (named := _UNIT.match(text, end)):
        unit, end = list(_UNITS)[(named.lastindex or 1) - 1], named.end()
    if _NO_AMOUNT_AFTER.match(text, end) and not unit:
        return None
    if not match["currency"] and _NO_AMOUNT_BEFORE.search(text[lead]):
        return None
    hedge = _HEDGE.search(text[lead])
    if not unit:
        set_off = _NAME_BEFORE.search(cased[lead]) and text[end : end + 1] in ",.)"
        if high < 120 and (set_off or _AGE_BEFORE.search(text[lead])):
            unit = "age"
        elif (
            _YEAR.fullmatch(first)
            or (first[0].isdigit() and _LABEL.search(cased[lead]))
            or (first == "one" and not _PERSON.match(text, end))
        ):
            return None
        elif measure := _CHINESE_MEASURE.match(text, end):
            unit, end = measure[1].replace("名", "人"), measure.end()
    kind = list(_HEDGES)[(hedge.lastindex or 1) - 1] if hedge else ""
    if re.search("[多余]", text[match.end("first") : end]):
        kind = "over"
    first_place = start - (len(hedge[0]) if hedge else 0)
    before = text[max(start - 200, 0) : first_place]
    if low > high:  # a tally, as in `voted 7-2`
        high, unit = low, unit or "tally"
    return Figure(low, high, unit, kind, before, text[end : end + 200], (first_place, end))


def _value(number: str) -> float:
    total = group = 0.0
    for part in re.findall(r"[\d.]+|[a-z]+|[千万亿]", number.replace(",", "")):
        if part not in _SCALES:
            group += float(part) if part[0].isdigit() else _VALUES.get(part, 0)
        elif _SCALES[part] < 1000 or not part.isascii():
            group = (group or 1) * _SCALES[part]
        else:
            total, group = total + (group or 1) * _SCALES[part], 0
    return round(total + group, 9) / (2 if number.startswith("half") else 1)
