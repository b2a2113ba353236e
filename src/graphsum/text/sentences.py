"""Text to sentences."""

import re

import sentencex

from graphsum.text.chinese import is_chinese

# Tokenised text sets quotation marks and apostrophes apart. The segmenter would pair them wrongly,
# and it never splits between a pair.
_LONE_QUOTE = re.compile(r"""(?<!\S)["'’](?!\S)""")
_CHINESE_SENTENCE = re.compile(r""".+?(?:[。！？!?]+[”’」』）)]*\s*|$)""", re.DOTALL)
_SENTENCE_END = re.compile(r"""[.!?…。！？][\s"'”’)\]」』）]*$""")


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-12:]))


def split_sentences(text: str) -> list[str]:
    """The sentences as written, without the space around them. A line break also ends one."""
    sentences = (sentence for line in text.splitlines() for sentence in sentence_spans(line))
    return list(filter(None, map(str.strip, sentences)))


def sentence_spans(line: str) -> list[str]:
    """The sentences of one line, each with the space after it: joined, they give the line."""
    if is_chinese(line):
        return _CHINESE_SENTENCE.findall(line)
    masked = _LONE_QUOTE.sub(" ", line)
    starts, end, quotes = [], 0, 0
    for sentence in filter(None, map(str.strip, sentencex.segment("en", masked))):
        start = masked.index(sentence, end)
        between = line[end:start]
        end = start + len(sentence)
        quotes += between.count('"')
        opens_with_quote = quotes % 2 == 1 and '"' in between
        starts.append(line.rindex('"', 0, start) if opens_with_quote else start)
        quotes += line.count('"', start, end)
    # A break inside a word, as in `Yahoo!News`, is none. Chinese has no spaces to tell by.
    breaks = [i for i in starts[1:] if line[i - 1].isspace() or not line[i - 1].isascii()]
    return [line[a:b] for a, b in zip([0, *breaks], [*breaks, len(line)], strict=True)]
