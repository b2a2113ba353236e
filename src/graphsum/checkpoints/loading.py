"""A checkpoint, data and a vocabulary, brought together after checking that they match."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from graphsum.checkpoints.base import Checkpoint
from graphsum.data import Dataset
from graphsum.errors import UserError
from graphsum.settings.model import ModelSettings
from graphsum.text import Tokenizer, load_tokenizer

if TYPE_CHECKING:
    from graphsum.models import SummaryModel


def matching_tokenizer(
    vocab_path: Path | None, checkpoint: Checkpoint | None, datasets: Sequence[Dataset] = ()
) -> Tokenizer:
    """The vocabulary that was asked for, or else the checkpoint's, or else the data's."""
    owners: list[Checkpoint | Dataset] = [*filter(None, [checkpoint]), *datasets]
    path = vocab_path or next((owner.vocab_path for owner in owners if owner.vocab_path), None)
    if path is None:
        raise UserError("the release's files hold no vocabulary; give it as --vocab_path")
    tokenizer = load_tokenizer(path)
    for owner in owners:
        owner.check_vocabulary(tokenizer)
    return tokenizer


def load_model(
    checkpoint: Checkpoint, settings: ModelSettings, tokenizer: Tokenizer
) -> "SummaryModel":
    """The model with the checkpoint's weights, in evaluation mode. Paddle must be started."""
    from graphsum.models import blank_model, set_weights, weight_shapes

    checkpoint.check_architecture(settings)
    model = blank_model(settings, tokenizer)
    set_weights(model, checkpoint.weights(weight_shapes(model)))
    model.eval()
    return model
