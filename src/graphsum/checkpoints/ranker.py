"""A paragraph ranker: one safetensors file, of Liu and Lapata's network or of a selector."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, cast

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from graphsum.checkpoints import Checkpoint, open_checkpoint
from graphsum.checkpoints.checksum import read_verified, write_with_checksum
from graphsum.checkpoints.loading import decoding_settings, load_model, matching_tokenizer
from graphsum.checkpoints.native import SETTINGS, WEIGHTS
from graphsum.data.prepare import DocumentParagraph, ParagraphRanker
from graphsum.extractive import Passage
from graphsum.models.selector.choosing import chosen_paragraphs
from graphsum.models.start import start_paddle
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_file
from graphsum.runtime.identity import stamp
from graphsum.runtime.paddle_state import paddle_lock
from graphsum.settings.data import ParagraphSettings
from graphsum.text import Tokenizer

if TYPE_CHECKING:
    from graphsum.models.ranker import Ranker
    from graphsum.models.selector.network import Selector
    from graphsum.settings.job import Settings

VERSION, SELECTOR_VERSION = "1", "selector 1"
AT_ONCE = 256  # paragraphs


def write_ranker(path: Path, network: "Ranker", tokenizer: Tokenizer) -> None:
    tensors = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    header = {"ranker_version": VERSION, "vocabulary": tokenizer.fingerprint}
    with atomic_file(path) as scratch:
        write_with_checksum(scratch, tensors, header)


def write_selector(path: Path, checkpoint: Checkpoint) -> None:
    """Each of its files is a tensor of bytes: shards and checkpoints copy a ranker as one file."""
    if "custom" in decoding_settings(checkpoint, {}).graph_kinds:
        raise UserError(f"{checkpoint.folder} reads a custom graph, which a ranker cannot build")
    _load_checkpoint(checkpoint)  # a damaged one is refused now, under its own name
    files = checkpoint.folder / SETTINGS, checkpoint.folder / WEIGHTS, checkpoint.vocab_path
    tensors = {file.name: np.fromfile(file, np.uint8) for file in files if file}
    with atomic_file(path) as scratch:
        write_with_checksum(scratch, tensors, {"ranker_version": SELECTOR_VERSION})


def chosen_ranker(settings: ParagraphSettings, tokenizer: Tokenizer) -> ParagraphRanker | None:
    if settings.paragraph_choice != "learned" or not settings.ranker:
        return None
    try:
        with safe_open(settings.ranker, "np") as file:
            header = file.metadata() or {}
    except (OSError, SafetensorError):
        header = {}
    is_selector = header.get("ranker_version") == SELECTOR_VERSION  # it has its own vocabulary
    if not is_selector and header.get("ranker_version") != VERSION:
        raise UserError(f"{settings.ranker} is no file that this `graphsum ranker` wrote")
    if not is_selector and header["vocabulary"] != tokenizer.fingerprint:
        raise UserError(f"{settings.ranker} was trained with another vocabulary; train it again")
    try:
        read_verified(Path(settings.ranker))
    except SafetensorError as error:
        raise UserError(f"{settings.ranker} is damaged ({error}); train it again") from None
    # Only a path, so that it can go to the processes that preprocess.
    return partial(_selected if is_selector else _ranked, Path(settings.ranker))


@paddle_lock()
def _ranked(
    path: Path, title: Sequence[int], paragraphs: Sequence[DocumentParagraph], count: int
) -> list[int]:
    """The best first."""
    start_paddle(use_cuda=False, threads=1)
    network, ids = _load(path, stamp(path)), [paragraph.ids for _, paragraph in paragraphs]
    starts = range(0, len(ids), AT_ONCE)
    scores = [x for at in starts for x in network(title, ids[at : at + AT_ONCE]).tolist()]
    return np.argsort(np.negative(scores), kind="stable")[:count].tolist()


@paddle_lock()
def _selected(
    path: Path, _title: Sequence[int], paragraphs: Sequence[DocumentParagraph], count: int
) -> list[int]:
    if len(paragraphs) <= count:
        return list(range(len(paragraphs)))
    start_paddle(use_cuda=False, threads=1)
    passages = [Passage(paragraph.text, number, paragraph.line) for number, paragraph in paragraphs]
    return chosen_paragraphs(*_load_selector(path, stamp(path)), passages, count)


@cache
def _load_selector(path: Path, _stamp: object) -> tuple["Selector", "Settings"]:
    with TemporaryDirectory() as folder:
        for name, content in safetensors.numpy.load_file(path).items():
            content.tofile(Path(folder, Path(name).name))
        return _load_checkpoint(open_checkpoint(Path(folder)))


def _load_checkpoint(checkpoint: Checkpoint) -> tuple["Selector", "Settings"]:
    settings = decoding_settings(checkpoint, {})
    model = load_model(checkpoint, settings.model, matching_tokenizer(None, checkpoint))
    return cast("Selector", model), settings


@cache
def _load(path: Path, _stamp: object) -> "Ranker":
    from graphsum.models.ranker import Ranker

    tensors = safetensors.numpy.load_file(path)
    network = Ranker(*tensors["words.weight"].shape)
    for name, parameter in network.named_parameters():
        parameter.set_value(tensors[name])
        parameter.stop_gradient = True
    return network
