"""Training a vocabulary in the form of the release's."""

import heapq
import io
import random
import re
from collections.abc import Iterable
from pathlib import Path

from sentencepiece import SentencePieceTrainer

from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_file
from graphsum.text.spacing import spaced_words
from graphsum.text.tokenizer import SPECIAL_PIECES, SentencePieceTokenizer

SAMPLE_CHARACTERS = 20_000_000
MAX_SIZE = 1_000_000

# Up to 500 characters, ending with a word where it can: the trainer skips long lines.
_PASSAGE = re.compile(r"\S.{0,499}(?!\S)|\S{1,500}")


def train_vocabulary(texts: Iterable[str], output: Path, size: int) -> None:
    """Write a unigram model of at most `size` pieces. The same texts give the same bytes."""
    if not len(SPECIAL_PIECES) + 3 < size <= MAX_SIZE:
        raise UserError(f"size cannot be {size}: give {len(SPECIAL_PIECES) + 4} to {MAX_SIZE}")
    if output.is_dir():
        raise UserError(f"{output} is a folder; give --output a file, such as vocab/my.model")
    passages = [" ".join(spaced_words(passage)) for passage in _sample(texts)]
    if not any(character.isalnum() for passage in passages for character in passage):
        raise UserError("the corpus has no words to learn a vocabulary from")
    model = _train(passages, size)
    if output.exists() and output.read_bytes() != model:
        raise UserError(f"{output} exists and differs; remove it, or choose another --output")
    with atomic_file(output) as scratch:
        scratch.write_bytes(model)
    if (learnt := SentencePieceTokenizer(model).size) < size:
        log.info(f"The corpus gives {learnt} pieces, fewer than the {size} allowed.")


def _sample(texts: Iterable[str]) -> list[str]:
    """A seeded, uniform sample of passages, of at most SAMPLE_CHARACTERS in all."""
    draw = random.Random(0).random
    kept: list[tuple[float, str]] = []
    characters, bar = 0, 0.0  # the bar is the highest draw that has been turned away
    for text in texts:
        for passage in _PASSAGE.findall(text):
            if (priority := draw()) >= bar:
                heapq.heappush(kept, (priority, passage))
                characters += len(passage)
            while characters > SAMPLE_CHARACTERS:
                bar, dropped = heapq.heappop(kept)
                characters -= len(dropped)
    # Long repeats make the trainer's suffix array very slow.
    return list(dict.fromkeys(passage for _, passage in kept))


def _train(passages: list[str], size: int) -> bytes:
    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=iter(passages),
            model_writer=model,
            vocab_size=size,
            hard_vocab_limit=False,
            user_defined_symbols=list(SPECIAL_PIECES),
            character_coverage=0.99999,
            num_threads=4,  # fixed, because it sets the order of floating-point sums
            minloglevel=2,
        )
    except (RuntimeError, ValueError) as error:
        if needed := re.search(r"required_chars\. \d+ vs (\d+)", str(error)):
            raise UserError(
                f"size {size} cannot hold the corpus's characters; give at least {needed[1]}"
            ) from None
        raise
    return model.getvalue()
