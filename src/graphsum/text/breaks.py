"""Where the segmenter's sentence breaks are wrong, and where it misses some."""

import re
from collections.abc import Iterator

_REACH = 40  # characters looked at on either side of a break

_WORD_BEFORE = re.compile(r"""(?<!\S)["“„«(]?([\w,'’$£€%-]*\w[\w%])[)"”]?([.!?])[")]?\Z""")
_WORD_AFTER = re.compile(r"""["“„«¿¡]?([^\W\d_]+)(?:['’-]\w+)*[,:;.!?]?["”]?(?!\S)""")
_DOMAINS = frozenset({"Com", "Net", "Org", "Gov", "Edu", "Co", "Io", "Js"})

# The text before a false break and the text after it, joined by a line break.
_INITIAL = r"(?<![\w°'’])[A-ZÀ-ÞА-Я]\. \n"
_FALSE_BREAKS = {
    "ar": r"(?<!\w)\w\. \n",
    "de": r"\b(?i:[aiz]u?m|zur|vom|beim|ins|d(?:e[mnrs]|ie|as)|(?:[msd]?ein|ihr|jed|unser)e[mnrs]?)"
    r" \d{1,3}\. \n(?!(?:D(?:er|ie|as|ann)|E[rs]|Sie|Wir|Ich|Eine?)\b)",
    "ja": r"[」』）]\n(?:と(?!ころ|ても|もかく)|って|など|[をがのに、])",
    "ko": r"""["”’')」』](?:\n| ?\n(?:이?라[고며는]|하[고며는]|고|며)\s)|(?<![^\s(])\d+\. ?\n""",
    "ru": r"\b(?:пос|им|дер|ст|оз|пер|пл|просп|пр|наб|св|акад|проф|ген|тов|гр|реж|[сдгпор])\. \n"
    r"(?!(?:Он[аио]?|Это|Мы|Я|Но|А|И|В|На|По|Потом|Однако)\b)",
}
_FALSE_BREAK = {name: re.compile(f"{_INITIAL}|{rule}") for name, rule in _FALSE_BREAKS.items()}
_AFTER_INITIAL = re.compile(_INITIAL)

# Thai also has spaces around names, numbers and the items of a list, and before conjunctions.
_THAI_SPACE = re.compile("(?<=[ก-ฮะ-ๅ็-์])\\s+(?!และ|หรือ|ซึ่ง|โดย|เพื่อ|ว่า)(?=[ก-ฮเ-ไ](?:[ก-์]| ๆ ){9})")
_SHORTEST_THAI = 20  # characters in a sentence
_KHMER_STOP = re.compile(r"[។៕]\s*(?=[^\s។៕])")


def joins_sentences(line: str, at: int) -> bool:
    """Whether a stop with no space after it is like `ended.The`, and not like `Yahoo!News`."""
    before = _WORD_BEFORE.search(line, max(at - _REACH, 0), at)
    after = _WORD_AFTER.match(line, at)
    if not (before and after) or after[1] in _DOMAINS:
        return False
    if before[2] == "!" and before[1][0].isupper():
        return False
    if len(after[1]) == 1 and after[1] not in "AI" and before[1].isupper():
        return False  # a share's symbol, like COH.N
    return after[1].istitle() or after[1].upper() == after[1].lower()  # a script without capitals


def is_false_break(line: str, at: int, language: str) -> bool:
    """For languages other than English."""
    before, after = re.sub(r"\s+", " ", line[max(at - _REACH, 0) : at]), line[at : at + _REACH]
    if after[:1].islower() and not before.islower() and before.rstrip().endswith("."):
        return True
    if after[:1].islower() and before.rstrip(". ")[-1:].isdigit():  # an ordinal
        return True
    rule = _FALSE_BREAK.get(language, _AFTER_INITIAL)
    return bool(rule.search(f"{before}\n{after}"))


def missed_breaks(line: str, language: str) -> Iterator[int]:
    if language == "km":
        yield from (stop.end() for stop in _KHMER_STOP.finditer(line))
    elif language == "th":
        start = 0
        for space in _THAI_SPACE.finditer(line):
            if space.start() - start >= _SHORTEST_THAI:
                yield (start := space.end())
