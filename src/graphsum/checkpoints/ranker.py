"""A trained paragraph ranker: one safetensors file."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import safetensors.numpy
from safetensors import SafetensorError, safe_open

from graphsum.checkpoints.checksum import read_verified, write_with_checksum
from graphsum.data.prepare import ParagraphRanker
from graphsum.models.start import start_paddle
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_file
from graphsum.runtime.identity import stamp
from graphsum.runtime.paddle_state import paddle_lock
from graphsum.settings.data import ParagraphSettings
from graphsum.text import Tokenizer

if TYPE_CHECKING:
    from graphsum.models.ranker import Ranker

VERSION = "1"
AT_ONCE = 256  # paragraphs


def write_ranker(path: Path, network: "Ranker", tokenizer: Tokenizer) -> None:
    tensors = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    header = {"ranker_version": VERSION, "vocabulary": tokenizer.fingerprint}
    with atomic_file(path) as scratch:
        write_with_checksum(scratch, tensors, header)


def chosen_ranker(settings: ParagraphSettings, tokenizer: Tokenizer) -> ParagraphRanker | None:
    if settings.paragraph_choice != "learned" or not settings.ranker:
        return None
    try:
        with safe_open(settings.ranker, "np") as file:
            header = file.metadata() or {}
    except (OSError, SafetensorError):
        header = {}
    if header.get("ranker_version") != VERSION:
        raise UserError(f"{settings.ranker} is no file that this `graphsum ranker` wrote")
    if header["vocabulary"] != tokenizer.fingerprint:
        raise UserError(f"{settings.ranker} was trained with another vocabulary; train it again")
    try:
        read_verified(Path(settings.ranker))
    except SafetensorError as error:
        raise UserError(f"{settings.ranker} is damaged ({error}); train it again") from None
    # Only a path, so that it can go to the processes that preprocess.
    return partial(_scores, Path(settings.ranker))


@paddle_lock()
def _scores(path: Path, title: Sequence[int], paragraphs: Sequence[Sequence[int]]) -> list[float]:
    start_paddle(use_cuda=False, threads=1)
    network = _load(path, stamp(path))
    starts = range(0, len(paragraphs), AT_ONCE)
    return [x for at in starts for x in network(title, paragraphs[at : at + AT_ONCE]).tolist()]


@cache
def _load(path: Path, _stamp: object) -> "Ranker":
    from graphsum.models.ranker import Ranker

    tensors = safetensors.numpy.load_file(path)
    network = Ranker(*tensors["words.weight"].shape)
    for name, parameter in network.named_parameters():
        parameter.set_value(tensors[name])
        parameter.stop_gradient = True
    return network
