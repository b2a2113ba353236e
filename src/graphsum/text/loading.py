"""Finding a vocabulary, and opening it whatever its kind."""

from pathlib import Path

from graphsum.runtime.errors import UserError
from graphsum.runtime.failed_downloads import refuse_failed_download
from graphsum.runtime.hub import first_model_file
from graphsum.text.tokenizer import PRETRAINED_FILE, VOCABULARY_FILE, Tokenizer, load_sentencepiece


def load_tokenizer(path: Path) -> Tokenizer:
    path = Path(path)
    refuse_failed_download(path)
    if path.suffix not in (".json", ".txt") or not path.is_file():
        return load_sentencepiece(path)
    from graphsum.text.pretrained import load_pretrained_tokenizer

    return load_pretrained_tokenizer(path)


def stored_vocabulary(folder: Path) -> Path:
    """The file that a tokenizer's `save` wrote there."""
    return folder / (PRETRAINED_FILE if (folder / PRETRAINED_FILE).exists() else VOCABULARY_FILE)


def encoder_vocabulary(encoder: str) -> Path:
    return first_model_file(encoder, (PRETRAINED_FILE, "vocab.txt"))


def chosen_vocabulary(vocab_path: Path | None, encoder: str | None) -> Path | None:
    """A pretrained encoder reads no vocabulary but its own."""
    if not encoder:
        return vocab_path
    bundled = encoder_vocabulary(encoder)
    if vocab_path and load_tokenizer(vocab_path).fingerprint != load_tokenizer(bundled).fingerprint:
        raise UserError(f"{encoder} brings its own tokenizer; leave out --vocab_path")
    return bundled
