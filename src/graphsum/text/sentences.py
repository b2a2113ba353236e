"""Text to sentences."""

import re
from collections.abc import Callable

import sentencex

from graphsum.text.breaks import is_false_break, joins_sentences, missed_breaks
from graphsum.text.chinese import is_chinese
from graphsum.text.languages import language_of

# Tokenised text sets quotation marks and apostrophes apart. The segmenter would pair them wrongly,
# and it never splits between a pair.
_LONE_QUOTE = re.compile(r"""["'’](?<!\S.)(?!\S)""")  # the mark comes first, for a quick search
_MAY_BREAK = re.compile(r"""[^A-Za-z0-9À-ɏ ,:;'"‘’“”–—$%&/-]""")
_CHINESE_SENTENCE = re.compile(r""".+?(?:[。！？!?]+[”’」』）)]*\s*|$)""", re.DOTALL)
_JAPANESE_STOP = re.compile(
    r"(?:「[^「」]*」|『[^『』]*』|（[^（）]*）|[。！？!?]+[”」』）)]*|．(?!\d))\s*"
)
_SENTENCE_END = re.compile(r"""[.!?…。！？؟۔।։።။។][\s"'”’)\]」』）]*$""")


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-12:]))


def split_sentences(text: str) -> list[str]:
    """The sentences as written, without the space around them. A line break also ends one."""
    return _sentences(text, sentence_spans)


def basic_sentences(text: str) -> list[str]:
    """By the English and Chinese rules alone. Scores depend on these, so they must not change."""
    return _sentences(text, _basic_spans)


def sentence_spans(line: str) -> list[str]:
    """The sentences of one line, each with the space after it: joined, they give the line."""
    if not _MAY_BREAK.search(line.rstrip('.”"')):  # most lines of news; it saves time
        return [line]
    language = language_of(line)
    if language == "zh":
        return _CHINESE_SENTENCE.findall(line)
    breaks = [i for i in _breaks(line, language) if _is_apart(line, i) or joins_sentences(line, i)]
    if language != "en":
        kept = {i for i in breaks if not is_false_break(line, i, language)}
        breaks = sorted(kept.union(missed_breaks(line, language)))
    return _spans(line, breaks)


def _basic_spans(line: str) -> list[str]:
    if is_chinese(line):
        return _CHINESE_SENTENCE.findall(line)
    return _spans(line, [i for i in _breaks(line, "en") if _is_apart(line, i)])


def _sentences(text: str, spans: Callable[[str], list[str]]) -> list[str]:
    sentences = (sentence for line in text.splitlines() for sentence in spans(line))
    return list(filter(None, map(str.strip, sentences)))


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


def _spans(line: str, breaks: list[int]) -> list[str]:
    return [line[a:b] for a, b in zip([0, *breaks], [*breaks, len(line)], strict=True)]
