"""Text to ids and back."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from string import ascii_uppercase
from typing import Protocol

from sentencepiece import SentencePieceProcessor

from graphsum.runtime.errors import UserError
from graphsum.text.chinese import has_han
from graphsum.text.sentences import split_sentences
from graphsum.text.spacing import spaced_text

VOCABULARY_FILE = "vocab.model"
PRETRAINED_FILE = "tokenizer.json"
SPECIAL_PIECES = ("<T>", "<S>", "</S>", "<PAD>", "<P>", "<Q>")  # in the release's order

_MAX_MODEL_BYTES = 1 << 28
_LONGEST_REMEMBERED = 20  # characters; a long sentence is split, and encoded word by word
_DECODED_AS = {"<Q>": "<q>", "<P>": " ", "⁇": '"', "<T>": "", "<PAD>": "", " ##": ""}


class WordRole(Enum):
    STARTS = auto()
    EXTENDS = auto()
    SEPARATES = auto()  # belongs to no word, and whatever follows it starts one


class Tokenizer(Protocol):
    """What data, models and search need from a vocabulary."""

    size: int
    pad_id: int
    start_id: int
    end_id: int
    break_id: int  # between sentences; -1 where there is none
    unknown_id: int
    fingerprint: str  # SHA-256 of the vocabulary
    verbatim: bool  # decoding gives back the case and spacing that were encoded

    def encode(self, text: str) -> list[int]:
        """Ids of the text, normalised to suit the vocabulary. Never a special id."""

    def encode_summary(self, text: str) -> list[int]:
        """<S> sentence <Q> sentence … </S>"""

    def decode(self, ids: Iterable[int]) -> str:
        """Text, with <q> between sentences."""

    def sentences(self, ids: Sequence[int]) -> list[slice]:
        """Where the sentences of a summary lie."""

    def word_roles(self) -> Sequence[WordRole]:
        """For each id, how it builds words."""

    def save(self, folder: Path) -> Path:
        """Write the vocabulary into `folder`, and return the path to load it from."""


class SentencePieceTokenizer:
    verbatim = False

    def __init__(self, model: bytes) -> None:
        self._model = model
        self._pieces = SentencePieceProcessor(model_proto=model)
        self.size: int = self._pieces.get_piece_size()
        self.fingerprint = hashlib.sha256(model).hexdigest()
        self.pad_id: int = self._pieces.piece_to_id("<PAD>")
        self.start_id: int = self._pieces.piece_to_id("<S>")
        self.end_id: int = self._pieces.piece_to_id("</S>")
        self.unknown_id: int = self._pieces.unk_id()
        self.break_id: int = self._pieces.piece_to_id("<Q>")
        self._special_ids = frozenset(map(self._pieces.piece_to_id, SPECIAL_PIECES))
        # A lower-case vocabulary may hold a few capitals, since ™ is normalised to TM.
        self._cased = sum(map(self.knows, ascii_uppercase)) > len(ascii_uppercase) // 2
        self._short_texts = lru_cache(maxsize=1 << 16)(self._encode)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return type(self), (self._model,)

    def knows(self, piece: str) -> bool:
        return bool(self._pieces.piece_to_id(piece) != self._pieces.unk_id())

    def encode(self, text: str) -> list[int]:
        # A longer text is not joined from its words' ids: rounding breaks ties between pieces
        # by all that comes before them.
        if len(text) <= _LONGEST_REMEMBERED:
            return self._short_texts(text).copy()
        return self._encode(text)

    def _encode(self, text: str) -> list[int]:
        ids: list[int] = self._pieces.encode(text if self._cased else spaced_text(text))
        if self._special_ids.isdisjoint(ids):
            return ids
        return [self.unknown_id if id_ in self._special_ids else id_ for id_ in ids]

    def encode_summary(self, text: str) -> list[int]:
        ids = []
        for sentence in filter(None, map(self.encode, split_sentences(text))):
            ids += [self.break_id, *sentence]
        return [self.start_id, *ids[1:], self.end_id]

    def decode(self, ids: Iterable[int]) -> str:
        text = self._pieces.decode([int(i) for i in ids if i not in (self.start_id, self.end_id)])
        for piece, replacement in _DECODED_AS.items():
            text = text.replace(piece, replacement)
        return re.sub(r"\s+", " ", text)  # the release leaves a space at either end

    def sentences(self, ids: Sequence[int]) -> list[slice]:
        breaks = [index for index, id_ in enumerate(ids) if id_ == self.break_id]
        return [slice(a + 1, b) for a, b in pairwise([-1, *breaks, len(ids)]) if b > a + 1]

    def word_roles(self) -> Sequence[WordRole]:
        return self._roles

    @cached_property
    def _roles(self) -> list[WordRole]:
        pieces = self._pieces.id_to_piece(list(range(self.size)))
        # Chinese has no spaces, so its pieces count as words. The release's vocabulary has a few.
        chinese = sum(map(has_han, pieces)) > self.size // 20
        return [
            WordRole.SEPARATES
            if piece == "-"
            else WordRole.STARTS
            if piece[0] == "▁" or (chinese and has_han(piece))
            else WordRole.EXTENDS
            for piece in pieces
        ]

    def save(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / VOCABULARY_FILE
        path.write_bytes(self._model)
        return path


def load_sentencepiece(path: Path) -> Tokenizer:
    """Load a SentencePiece model that has the release's special pieces."""
    remedy = "give --vocab_path a .model file, such as `graphsum vocab` writes"
    if not path.is_file():
        raise UserError(f"there is no vocabulary file {path}; {remedy}")
    not_a_model = UserError(f"{path} is not a whole SentencePiece model; {remedy}")
    if not 0 < path.stat().st_size <= _MAX_MODEL_BYTES:
        raise not_a_model
    try:
        tokenizer = SentencePieceTokenizer(path.read_bytes())
    except (RuntimeError, ValueError):
        raise not_a_model from None
    missing = [piece for piece in ("<S>", "</S>", "<PAD>", "<Q>") if not tokenizer.knows(piece)]
    if missing:
        raise UserError(f"{path} lacks the special pieces {' '.join(missing)}; {remedy}")
    return tokenizer
