"""The tokenizer of a pretrained model."""

import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import cast

import tokenizers

from graphsum.runtime.errors import UserError
from graphsum.text.chinese import WIDE
from graphsum.text.sentences import split_sentences
from graphsum.text.tokenizer import PRETRAINED_FILE, WordRole

# As BERT, XLNet and RoBERTa spell the start, the end, the padding and an unknown piece.
_SPECIAL = (
    ("[CLS]", "[SEP]", "[PAD]", "[UNK]"),
    ("<cls>", "<sep>", "<pad>", "<unk>"),
    ("<s>", "</s>", "<pad>", "<unk>"),
)
_SPACE_IN_CHINESE = re.compile(f" (?=[{WIDE}])|(?<=[{WIDE}]) ")


class PretrainedTokenizer:
    """It has no id between sentences, so `decode` writes no <q>."""

    break_id = -1

    def __init__(self, description: bytes) -> None:
        self._description = description
        self._pieces = pieces = tokenizers.Tokenizer.from_buffer(description)
        pieces.no_padding()
        pieces.no_truncation()
        pieces.encode_special_tokens = True  # so that a user's "</s>" stays text
        spellings = ([pieces.token_to_id(name) for name in names] for names in _SPECIAL)
        special = cast(list[int], next(ids for ids in spellings if None not in ids))
        self.start_id, self.end_id, self.pad_id, self.unknown_id = special
        self._special_ids = frozenset(special)
        self.size: int = pieces.get_vocab_size()
        self.fingerprint = hashlib.sha256(description).hexdigest()
        self.verbatim = isinstance(pieces.decoder, tokenizers.decoders.ByteLevel)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return type(self), (self._description,)

    def encode(self, text: str) -> list[int]:
        # With a space before every word, the ids of two texts join to those of the joined text.
        return self.encode_opening("".join(f" {word}" for word in text.split()))

    def encode_opening(self, text: str) -> list[int]:
        """With no space added, as classifiers read the start of a text."""
        ids = self._pieces.encode(text, add_special_tokens=False).ids
        return [self.unknown_id if id_ in self._special_ids else id_ for id_ in ids]

    def encode_summary(self, text: str) -> list[int]:
        return [self.start_id, *self.encode(text), self.end_id]

    def decode(self, ids: Iterable[int]) -> str:
        text = " ".join(self._pieces.decode(list(map(int, ids))).split())
        return text if self.verbatim else _SPACE_IN_CHINESE.sub("", text)

    def sentences(self, ids: Sequence[int]) -> list[slice]:
        def written(count: int) -> int:
            return _letters(self.decode(ids[:count]))

        ends = accumulate(map(_letters, split_sentences(self.decode(ids))))
        breaks = [bisect_left(range(len(ids)), end, key=written) for end in ends]
        return [slice(a, b) for a, b in pairwise([0, *breaks]) if b > a]

    def word_roles(self) -> Sequence[WordRole]:
        return self._roles

    def save(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / PRETRAINED_FILE
        path.write_bytes(self._description)
        return path

    @cached_property
    def _roles(self) -> list[WordRole]:
        pieces = [self._pieces.id_to_token(id_) or "" for id_ in range(self.size)]
        if isinstance(self._pieces.model, tokenizers.models.WordPiece):
            starts = [not piece.startswith("##") for piece in pieces]
        else:
            starts = [piece.startswith(("Ġ", "▁")) for piece in pieces]
        return [WordRole.STARTS if start else WordRole.EXTENDS for start in starts]


def load_pretrained_tokenizer(path: Path) -> PretrainedTokenizer:
    """From a tokenizer.json, or from the vocab.txt of a BERT or an ERNIE."""
    try:
        if path.suffix == ".json":
            return PretrainedTokenizer(path.read_bytes())
        cased = "A" in path.read_text(encoding="utf-8").split()
        pieces = tokenizers.BertWordPieceTokenizer(str(path), lowercase=not cased)
        return PretrainedTokenizer(pieces.to_str().encode())
    except Exception:  # the library raises nothing narrower
        raise UserError(
            f"{path} is not the whole tokenizer of a BERT, RoBERTa, BART, XLNet or ERNIE; "
            "restore it from its source"
        ) from None


def _letters(text: str) -> int:
    """Half a character's bytes decode to U+FFFD, which must not count yet."""
    return len("".join(text.replace("\ufffd", "").split()))
