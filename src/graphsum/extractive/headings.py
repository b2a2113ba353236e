"""A heading for one story among several."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from graphsum.extractive.passages import Passage
from graphsum.text.furniture import is_caption, is_notice
from graphsum.text.sentences import ends_sentence
from graphsum.text.terms import content_terms
from graphsum.text.words import count_words, first_words

TITLE_WORDS = range(3, 17)
OPENING_TERMS = 0.4  # share of a title's terms that the story's first sentence must have
KEYWORDS = 3

_NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+)*|^[A-Z][a-z]+(?: [A-Z][\w-]+)+")
_DAY = re.compile(r"\b[A-Z][a-z]+day\b")


def heading_of(first_lines: Iterable[str], opening: str, sentences: Sequence[Passage]) -> str:
    """A document's own title, or else the names in the `opening` that the story uses most."""
    titles = [line.strip("# ") for line in first_lines if _is_title(line)]
    opening_terms, *title_terms = map(set, content_terms([opening, *titles]))
    fits = [len(terms & opening_terms) / max(len(terms), 1) for terms in title_terms]
    if titles and max(fits) >= OPENING_TERMS:
        return titles[fits.index(max(fits))]
    text = " ".join(sentence.text for sentence in sentences)
    names = (" ".join(name.split()[-2:]) for name in _NAME.findall(_DAY.sub("then", opening)))
    uses = Counter({name: text.count(name.split()[-1]) for name in names})
    return ", ".join(name for name, _ in uses.most_common(KEYWORDS)) or _start_of(opening)


def _is_title(line: str) -> bool:
    is_furniture = is_caption(line) or is_notice(line)
    return count_words(line) in TITLE_WORDS and not ends_sentence(line) and not is_furniture


def _start_of(sentence: str) -> str:
    start = first_words(sentence, 8)
    return start if start == sentence else f"{start.rstrip(',，')}…"
