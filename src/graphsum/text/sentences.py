"""Text to sentences: a segmenter, and the repairs of its breaks."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import sentencex

from graphsum.settings.search import RULES_VERSION
from graphsum.text.chinese import gap
from graphsum.text.languages import language_of
from graphsum.text.lexicon import word_set
from graphsum.text.quotations import Quotations
from graphsum.text.words import count_words

# Tokenised text sets quotation marks and apostrophes apart. The segmenter would pair them wrongly,
# and it never splits between a pair.
_LONE_QUOTE = re.compile(r"""["'’](?<!\S.)(?!\S)""")  # the mark comes first, for a quick search
_MAY_BREAK = re.compile(r"""[^A-Za-z0-9À-ɏ ,:;'"‘’“”–—$%&/-]""")
_CHINESE_SENTENCE = re.compile(r""".+?(?:[。！？!?]+[”’」』）)]*\s*|$)""", re.DOTALL)
_JAPANESE_STOP = re.compile(
    r"(?:「[^「」]*」|『[^『』]*』|（[^（）]*）|[。！？!?]+[”」』）)]*|．(?!\d))\s*"
)
_SENTENCE_END = re.compile(r"""[.!?…。！？؟۔।։።။។][\s"'”’)\]」』）]*$""")

_REACH = 40  # characters looked at on either side of a break

_WORD_BEFORE = re.compile(r"""(?<!\S)["“„«(]?([\w,'’$£€%-]*\w[\w%])[)"”]?([.!?])[")]?\Z""")
_WORD_AFTER = re.compile(r"""["“„«¿¡]?([^\W\d_]+)(?:['’-]\w+)*[,:;.!?]?["”]?(?!\S)""")
_DOMAINS = word_set("sentences", "domains")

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

LONGEST_QUOTATION = 70  # words that are joined in search of its end
_SHORTENED = re.compile(
    r"\b(?:m[rs]s?|mx|dr|prof|sens?|reps?|gov|gen|lt|col|sgt|cpl|pfc|pvt|spc|capt|cmdr|maj|adm|det"
    r"|rev|supt|atty|ft|mt|st|vs?|(?<![\w'’.-])[a-z])\.$",
    re.IGNORECASE,
)
_LONE_DOUBLE_QUOTE = re.compile(r'(?<!\S)"(?!\S)')
_TIME_ZONE = re.compile(r"(?:[ECMP][SD]?T|GMT|BST|CET|UTC)\b")
_DOTTED = re.compile(
    r"\b(?:[a-z]\.[a-z]|jan|feb|aug|sept?|oct|nov|dec|no|inc|corp|co|jr)\.$", re.IGNORECASE
)
_AUTHORS = re.compile(r"\bet al\.(?: ?[\[(][^\[\]()]*[\])])*$")  # with any year or number


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-12:]))


def split_sentences(text: str) -> list[str]:
    """The sentences as written, without the space around them. A line break also ends one."""
    sentences = (sentence for line in text.splitlines() for sentence in sentence_spans(line))
    return list(filter(None, map(str.strip, sentences)))


def whole_sentences(paragraph: str, rules_version: int = RULES_VERSION) -> list[str]:
    """Its sentences, joined again where they were split after an abbreviation or in a quotation.

    Shards hold the breaks of `split_sentences`, so these repairs cannot be made there.
    """
    sentences: list[str] = []
    for piece in _pieces(paragraph):
        if sentences and _runs_on(sentences[-1], piece, rules_version):
            sentences[-1] += gap(sentences[-1], piece) + piece
        else:
            sentences.append(piece)
    return sentences


def sentence_spans(line: str) -> list[str]:
    """The sentences of one line, each with the space after it: joined, they give the line."""
    if not _MAY_BREAK.search(line.rstrip('.”"')):  # most lines of news; it saves time
        return [line]
    language = language_of(line)
    if language == "zh":
        return _CHINESE_SENTENCE.findall(line)
    breaks = [i for i in _breaks(line, language) if _is_apart(line, i) or _joins_sentences(line, i)]
    if language != "en":
        kept = {i for i in breaks if not _is_false_break(line, i, language)}
        breaks = sorted(kept.union(_missed_breaks(line, language)))
    return [line[a:b] for a, b in pairwise([0, *breaks, len(line)])]


def _breaks(line: str, language: str) -> list[int]:
    """Where each sentence but the first seems to start."""
    if language == "ja":  # the segmenter takes quadratic time on a long line of it
        stops = (found for found in _JAPANESE_STOP.finditer(line) if found.end() < len(line))
        return [stop.end() for stop in stops if ends_sentence(stop[0].replace("．", "。"))]
    masked = _LONE_QUOTE.sub(" ", line)
    starts, end, quotes = [], 0, 0
    for sentence in filter(None, map(str.strip, sentencex.segment(language, masked))):
        start = masked.index(sentence, end)
        between = line[end:start]
        end = start + len(sentence)
        quotes += between.count('"')
        opens_with_quote = quotes % 2 == 1 and '"' in between
        starts.append(line.rindex('"', 0, start) if opens_with_quote else start)
        quotes += line.count('"', start, end)
    return starts[1:]


def _is_apart(line: str, at: int) -> bool:
    """Whether a break follows a space, or a stop such as `。` that needs none."""
    return line[at - 1].isspace() or not line[at - 1].isascii()


def _joins_sentences(line: str, at: int) -> bool:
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


def _is_false_break(line: str, at: int, language: str) -> bool:
    """For languages other than English."""
    before, after = re.sub(r"\s+", " ", line[max(at - _REACH, 0) : at]), line[at : at + _REACH]
    if after[:1].islower() and not before.islower() and before.rstrip().endswith("."):
        return True
    if after[:1].islower() and before.rstrip(". ")[-1:].isdigit():  # an ordinal
        return True
    rule = _FALSE_BREAK.get(language, _AFTER_INITIAL)
    return bool(rule.search(f"{before}\n{after}"))


def _missed_breaks(line: str, language: str) -> Iterator[int]:
    if language == "km":
        yield from (stop.end() for stop in _KHMER_STOP.finditer(line))
    elif language == "th":
        start = 0
        for space in _THAI_SPACE.finditer(line):
            if space.start() - start >= _SHORTEST_THAI:
                yield (start := space.end())


def _pieces(text: str) -> Iterator[str]:
    """The segmenter splits no quotation, and in tokenised text it pairs the marks wrongly."""
    if not _LONE_DOUBLE_QUOTE.search(text):
        yield from split_sentences(text)
        return
    start, quoting = 0, False
    for end in accumulate(map(len, sentence_spans(text.replace('"', " ")))):
        for mark in re.finditer('"', text[start:end]):
            quoting = text[start + mark.end() :][:1].isalpha() or not quoting
        piece = text[start:end].rstrip()
        if quoting and piece.endswith('"') and end < len(text):  # it opens the next sentence
            piece, quoting = piece[:-1], False
        yield from filter(None, [piece.strip()])
        start += len(piece)


def _runs_on(before: str, after: str, rules_version: int) -> bool:
    end = before[-12:]
    if _SHORTENED.search(end) or (end.lower().endswith(".m.") and _TIME_ZONE.match(after)):
        return True
    if _DOTTED.search(end) and (not after[0].isupper() or end.islower()):
        return True
    if rules_version > 1 and not after[0].isupper() and _AUTHORS.search(before[-_REACH:]):
        return True
    is_short = count_words(before + after) < LONGEST_QUOTATION
    return Quotations(before, rules_version).is_open and is_short and ends_sentence(before)
