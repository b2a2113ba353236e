"""Rules that keep any model to whole words, whole sentences, and its sources' specifics."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from graphsum.extractive import Passage
from graphsum.search.trigrams import PENALTY
from graphsum.settings.search import RULES_VERSION
from graphsum.text.figures import is_number, normal_form
from graphsum.text.lexicon import stop_words
from graphsum.text.names import is_name
from graphsum.text.porter import stem
from graphsum.text.quotations import MARKS, straight_marks
from graphsum.text.sentences import ends_sentence
from graphsum.text.specifics import Specifics
from graphsum.text.tokenizer import Tokenizer, WordRole
from graphsum.text.words import WORD

_WORD_OR_QUOTE = re.compile(f"{WORD.pattern}|[{MARKS}]")
_OPEN_WORD = re.compile(r"(?:\d+(?:[.,]\d+)*[.,]?|[^\W\d_]+)$")  # more pieces may extend it
_STOP = re.compile(r"\s*[.,;:!?)]")
_GLUED_TO_STOP = re.compile(r"\s*[.,;:!?)][a-z]")


Chunk = tuple[int, ...]  # the ids since the last space


class Speller:
    """Ids as the text that they spell."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.roles = tokenizer.word_roles()
        self.marks = {tokenizer.start_id, tokenizer.end_id, tokenizer.break_id}
        # Half a character's bytes decode to U+FFFD.
        self.text = lru_cache(1 << 16)(lambda ids: tokenizer.decode(ids).rstrip("\ufffd"))

    def advance(self, chunk: Chunk, token: int) -> tuple[str, Chunk]:
        """The text that `token` has closed, if any, and the chunk that is open after it."""
        if token in self.marks:
            return self.text(chunk), ()
        if self.roles[token] is WordRole.EXTENDS:
            return "", (*chunk, token)
        return self.text(chunk), (token,)


class _State(NamedTuple):
    sources: Specifics
    chunk: Chunk = ()
    tail: str = ""  # the end of the text before the chunk; empty at the start of a sentence
    quoted: tuple[str, ...] | None = None  # the words of a quotation that is open


class _Constraint:
    """It follows the text, and a subclass says which next token is allowed."""

    def __init__(self, tokenizer: Tokenizer, rules_version: int = RULES_VERSION) -> None:
        self._tokenizer, self._speller = tokenizer, Speller(tokenizer)
        self._rules_version, self._straight = rules_version, straight_marks(rules_version)

    def start(self, source: Iterable[Any], passages: Sequence[Passage] = ()) -> _State:
        return _State(Specifics(map(self._tokenizer.decode, source)))

    def advance(self, state: _State, token: int) -> _State:
        closed, chunk = self._speller.advance(state.chunk, token)
        tail = "" if token in self._speller.marks else f"{state.tail} {closed}".strip()[-12:]
        quoted = _quoted_after(state.quoted, closed.translate(self._straight))
        return _State(state.sources, chunk, tail, quoted)

    def adjustment(self, state: _State, token: int) -> float:
        return 0.0 if self.allows(state, token) else -PENALTY

    def allows(self, state: _State, token: int) -> bool:
        raise NotImplementedError


class WholeWords(_Constraint):
    """A sentence begins at a word, and a word is the sources' or one piece of the vocabulary."""

    def __init__(self, tokenizer: Tokenizer, rules_version: int = RULES_VERSION) -> None:
        super().__init__(tokenizer, rules_version)
        starts = (id_ for id_, role in enumerate(self._speller.roles) if role is WordRole.STARTS)
        self._vocabulary = frozenset(tokenizer.decode([id_]).lower() for id_ in starts)

    def allows(self, state: _State, token: int) -> bool:
        closed, chunk = self._speller.advance(state.chunk, token)
        text = self._speller.text(chunk)
        opens = not (state.tail or closed.strip())
        if _STOP.match(text) and (opens or _GLUED_TO_STOP.match(text)):
            return False
        if chunk and not state.chunk and self._speller.roles[token] is WordRole.EXTENDS:
            return self._tokenizer.verbatim and text[:1].isupper()  # BART puts no space first
        done, last = _split_off_open_word(text)
        may_go_on = not last or state.sources.has_start(last) or self._is_word(last, state.sources)
        return may_go_on and all(
            self._is_word(word, state.sources) for word in WORD.findall(f"{closed} {done}")
        )

    def _is_word(self, word: str, sources: Specifics) -> bool:
        word = word.lower()
        if normal_form(word) in sources.known or word in stop_words() or not word.isalpha():
            return True
        # A piece that begins a source's word is that word broken off, unless it is another form.
        is_stump = sources.has_start(word) and stem(word) not in sources.stems
        return word in self._vocabulary and not is_stump


class WholeSentences(_Constraint):
    """A summary, and each sentence of it, ends after a stop. A summary ends outside quotations."""

    def allows(self, state: _State, token: int) -> bool:
        if token not in self._speller.marks:
            return True
        text = self._speller.text(state.chunk)
        ending = f"{state.tail} {text}"
        if _quoted_after(state.quoted, text.translate(self._straight)) is None:
            return ends_sentence(ending.translate(self._straight))
        return ends_sentence(ending) and token != self._tokenizer.end_id


class SourceSpecifics(_Constraint):
    """Numbers, names and quotations are the sources'."""

    def allows(self, state: _State, token: int) -> bool:
        sources, (closed, chunk) = state.sources, self._speller.advance(state.chunk, token)
        done, last = _split_off_open_word(self._speller.text(chunk))
        quoted, before = state.quoted, state.tail
        for text in (closed, done):
            for part in _WORD_OR_QUOTE.findall(text.translate(self._straight)):
                quoted = _quoted_after(quoted, part)
                if quoted and not sources.has_phrase(quoted):
                    return False
                if self._is_specific(part, before) and normal_form(part) not in sources.known:
                    return False
            before = f"{before} {text}".strip()
        if last and quoted is not None:
            return sources.has_phrase([*quoted, normal_form(last)], whole=False)
        is_free = not (last and self._is_specific(last, before))
        return is_free or sources.has_start(last) or normal_form(last) in sources.known

    def _is_specific(self, word: str, before: str) -> bool:
        opens_sentence = not before or ends_sentence(before)
        return is_number(word, self._rules_version) or (is_name(word) and not opens_sentence)


class AllOf:
    """Several constraints, which follow the text once for all."""

    def __init__(self, constraints: Sequence[_Constraint]) -> None:
        self._constraints = constraints
        self.start, self.advance = constraints[0].start, constraints[0].advance

    def adjustment(self, state: _State, token: int) -> float:
        return sum(constraint.adjustment(state, token) for constraint in self._constraints)


def _split_off_open_word(text: str) -> tuple[str, str]:
    last = _OPEN_WORD.search(text)
    words = WORD.findall(last[0]) if last else []  # several, in Chinese
    return (text[: text.rindex(words[-1])], words[-1]) if words else (text, "")


def _quoted_after(quoted: tuple[str, ...] | None, text: str) -> tuple[str, ...] | None:
    for part in _WORD_OR_QUOTE.findall(text):
        if part in MARKS:
            quoted = () if quoted is None else None
        elif quoted is not None:
            quoted = (*quoted, normal_form(part))
    return quoted
