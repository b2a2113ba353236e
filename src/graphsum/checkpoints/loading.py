"""A checkpoint, data and a vocabulary, brought together after checking that they match."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphsum.checkpoints.base import Checkpoint
from graphsum.checkpoints.release import ReleaseCheckpoint
from graphsum.data import Dataset
from graphsum.extractive.salience import chosen_salience
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.settings.base import Binding, given, note_no_effect
from graphsum.settings.job import Recipe, Settings
from graphsum.settings.presets import chosen_settings, preset_names, read_config, resolve
from graphsum.settings.systems import ModelSettings
from graphsum.text import Tokenizer, load_tokenizer

if TYPE_CHECKING:
    from graphsum.models.contract import SummaryModel


def decoding_settings(
    checkpoint: Checkpoint, flags: Mapping[str, Any], paragraphs: int = 0
) -> Settings:
    """The user's choices over the checkpoint's. `paragraphs` is the most that a cluster has."""
    stored = checkpoint.settings
    if isinstance(checkpoint, ReleaseCheckpoint) and flags.get("config") not in preset_names():
        # It stores no search, and only WikiSum's model reads more paragraphs than this.
        name = "wikisum" if paragraphs > read_config("multinews")["max_para_num"] else "multinews"
        log.info(f"{checkpoint.folder} holds no settings; what is not given is as in {name}")
        stored = read_config(name) | stored
        for limit in ("max_tgt_len", "max_out_len", "min_out_len", "max_para_len", "max_para_num"):
            stored[limit] = min(stored[limit], stored["max_position_embeddings"])
    settings = resolve(Settings, flags, stored, checkpoint.sizes() | checkpoint.newer_settings())
    checkpoint.check_architecture(settings.model)
    if settings.uses_salience():
        chosen_salience(settings, "salience_reward")
    return settings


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
    from graphsum.models.weights import blank_model, set_weights, weight_shapes

    checkpoint.check_architecture(settings)
    model = blank_model(settings, tokenizer)
    set_weights(model, checkpoint.weights(weight_shapes(model)))
    model.eval()
    return model


def note_choices(
    settings: Recipe,
    flags: Mapping[str, Any],
    checkpoint: Checkpoint | None,
    noted: Collection[str] = (),
) -> None:
    """Say which of the user's settings do nothing, and which change the checkpoint's network."""
    inactive = given(chosen_settings(flags)) & settings.inactive() - {*noted}
    note_no_effect(inactive, f"{settings.model.model_name} with these settings")
    if checkpoint:
        for name, (stored, value) in checkpoint.changed(settings, Binding.COMPUTATION).items():
            origin = f"--{name}" if name in flags else "the configuration"
            log.warning(
                f"{origin} sets {name} to {value}, but {checkpoint.folder} was trained with "
                f"{stored}; that changes what the network computes"
            )
