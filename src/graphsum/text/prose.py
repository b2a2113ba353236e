"""Giving a model's words back the case, punctuation and spacing that its sources had."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from graphsum.text.chinese import HAN, WIDE

_TOKEN = re.compile(rf"(\s*)([{HAN}]|[^\W_{HAN}]+|\S)")
_QUOTES = str.maketrans("“”‘’", "\"\"''")
_WIDE = re.compile(f"[{WIDE}]")
_AFTER_APOSTROPHE = {"s", "t", "d", "m", "re", "ve", "ll"}
_NO_SPACE_BEFORE, _NO_SPACE_AFTER = set(".,;:!?%)]}…"), set("([{$")

Context = tuple[str, str, str]  # the keys before, at and after a token; empty for any


class _Token(NamedTuple):
    space: str  # before it
    text: str
    key: str  # what is left of it in a lower-case vocabulary


class Prose:
    """How some sources write each word, in the widest context in which they have it."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._forms: defaultdict[Context, Counter[str]] = defaultdict(Counter)
        self._spaces: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for tokens in map(_tokens, sources):
            for index, token in enumerate(tokens):
                before = tokens[index - 1] if index else None
                # The capital that opens a sentence says little about the word.
                opens = not before or (before.key in '".!?:' and (token.space or before.key == '"'))
                doubtful = opens and token.text.istitle()
                for context in _contexts(tokens, index)[-1 if doubtful else 0 :]:
                    self._forms[context][token.text] += 1 if doubtful else 1000
                if before:
                    self._spaces[before.key, token.key][token.space] += 1

    def restore(self, sentence: str) -> str:
        tokens = _tokens(sentence)
        parts, quoting = [], False
        for index, token in enumerate(tokens):
            parts += [self._space(tokens, index, quoting), self._form(tokens, index)]
            quoting ^= token.key == '"'
        text = "".join(parts)
        return re.sub(r"^\W*[a-z](?=[a-z]*\b)", lambda start: start[0].upper(), text)

    def _form(self, tokens: list[_Token], index: int) -> str:
        token = tokens[index]
        if token.key == '"':  # one that curls the wrong way would be worse than a straight one
            return '"'
        for context in _contexts(tokens, index):
            if context in self._forms:
                return self._forms[context].most_common(1)[0][0]
        return "I" if token.text == "i" else token.text

    def _space(self, tokens: list[_Token], index: int, quoting: bool) -> str:
        if index == 0:
            return ""
        before, token = tokens[index - 1].key, tokens[index].key
        after = tokens[index + 1].key if index + 1 < len(tokens) else ""
        if quoting and '"' in (before, token):
            return ""
        if token in _NO_SPACE_BEFORE or before in _NO_SPACE_AFTER:
            return ""
        if "'" in (before, token) and (after if token == "'" else token) in _AFTER_APOSTROPHE:
            return ""
        if '"' not in (before, token) and (before, token) in self._spaces:
            return self._spaces[before, token].most_common(1)[0][0]
        return "" if _WIDE.match(before) or _WIDE.match(token) else tokens[index].space


def _tokens(text: str) -> list[_Token]:
    return [
        _Token(space and " ", word, unicodedata.normalize("NFKC", word).lower().translate(_QUOTES))
        for space, word in _TOKEN.findall(text)
    ]


def _contexts(tokens: list[_Token], index: int) -> list[Context]:
    """The widest first."""
    before = tokens[index - 1].key if index else "^"
    after = tokens[index + 1].key if index + 1 < len(tokens) else "$"
    key = tokens[index].key
    return [(before, key, after), ("", key, after), (before, key, ""), ("", key, "")]
