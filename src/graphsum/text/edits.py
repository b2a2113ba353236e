"""Whether a rewritten English sentence can be trusted to say what its source does."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from graphsum.settings.search import RULES_VERSION
from graphsum.text.figures import is_number
from graphsum.text.lexicon import stop_words, word_set
from graphsum.text.porter import stem
from graphsum.text.quotations import Quotations
from graphsum.text.specifics import Specifics
from graphsum.text.words import WORD

MOST_NEW = 2  # words of content

_TOKEN = re.compile(rf"{WORD.pattern}|[,;:()—–]|\.(?=\W*$)")
_SAME_AS = {"said": "say", "says": "say", "told": "tell", "wrote": "write"}
_FREE, _OPENS_ADJUNCT = word_set("edits", "free"), word_set("edits", "opens an adjunct")
_QUALIFIERS = re.compile(
    r"\b(?:not|no|never|without|alleged(?:ly)?|reportedly|suspect(?:ed)?|accused|may|might|could"
    r"|if|unless|nearly|almost)\b|n ?['’] ?t\b"
)
_AMOUNT = re.compile(r"[$€£¥−-]?\d+(?:[.,]\d+)*%?")
_ATTRIBUTES = re.compile(r"\b(?:sa(?:id|ys?)|told|tells?|according to|claim|wr[io]te|per|report)")


def is_faithful(rewriting: str, source: str, rules_version: int = RULES_VERSION) -> bool:
    """It adds next to nothing, and keeps every `not` and `may`, and that somebody said so."""
    new, old = rewriting.lower(), source.lower()
    has, had = (Counter(filter(_is_content, _tokens(text))) for text in (new, old))
    return (
        bool(has)
        and (has - had).total() <= MOST_NEW
        and not any(term in had for term in has - had)
        and not any(Specifics([source], rules_version).lacked(rewriting))
        and (rules_version == 1 or {*_AMOUNT.findall(new)} <= {*_AMOUNT.findall(old)})
        and Quotations(new, rules_version).marks <= Quotations(old, rules_version).marks
        and len(_QUALIFIERS.findall(new)) == len(_QUALIFIERS.findall(old))
        and bool(_ATTRIBUTES.search(new)) >= bool(_ATTRIBUTES.search(old))
    )


def only_trims(rewriting: str, source: str, rules_version: int = RULES_VERSION) -> bool:
    """It changes tenses and small words, and drops clauses or closing phrases."""
    has, had = _tokens(rewriting.lower()), _tokens(source.lower())
    changes = SequenceMatcher(None, had, has, autojunk=False).get_opcodes()
    return all(
        all(token in _FREE or _is_mark(token) for token in has[first:last])
        and _can_drop(had, start, end, rules_version)
        for kind, start, end, first, last in changes
        if kind != "equal"
    )


def _tokens(text: str) -> list[str]:
    return [
        _SAME_AS.get(word) or (word if word in stop_words() else stem(word))
        for word in _TOKEN.findall(text)
    ]


def _is_mark(token: str) -> bool:
    return not token[0].isalnum()


def _is_content(token: str) -> bool:
    return not (_is_mark(token) or token in _FREE or token in stop_words())


def _can_drop(tokens: Sequence[str], start: int, end: int, rules_version: int) -> bool:
    dropped = tokens[start:end]
    words = [token for token in dropped if not (token in _FREE or _is_mark(token))]
    if not words:
        return True
    opens = start == 0 or _is_mark(tokens[start - 1]) or _is_mark(dropped[0])
    closes = end == len(tokens) or _is_mark(tokens[end]) or _is_mark(dropped[-1])
    is_phrase = closes and (opens or dropped[0] in _OPENS_ADJUNCT)
    if rules_version > 1:  # a word alone modifies one that stays: `attempted`, `former`
        return is_phrase and len(words) > 1
    is_needed = is_number(words[0], rules_version) or words[0] in stop_words()
    return is_phrase or (len(dropped) == 1 and not (closes or is_needed))
