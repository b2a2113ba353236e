"""Settings that several systems share. Each system's class combines those that it reads.

No `settings.py` under `models/` imports Paddle, so that flags are checked before it starts.
"""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import NonNegativeInt, PositiveInt, model_validator

from graphsum.settings.base import Binding, Flag, Fraction, Group
from graphsum.settings.data import InputSettings
from graphsum.settings.pretrained import EncoderChoice, PretrainedConfig
from graphsum.settings.systems import ModelSettings


class TransformerSettings(ModelSettings):
    """Transformers."""

    max_position_embeddings: Annotated[PositiveInt, Binding.WEIGHTS] = 512
    """Rows of the position tables."""
    hidden_act: Annotated[Literal["relu", "gelu"], Binding.COMPUTATION] = "relu"
    """Activation of the feed-forward layers."""
    attention_probs_dropout_prob: Fraction = 0.1
    """Dropout on attention weights."""

    def longest_output(self) -> tuple[int, str] | None:
        return (
            self.max_position_embeddings,
            f"max_position_embeddings {self.max_position_embeddings}",
        )

    @model_validator(mode="after")
    def _check_positions(self) -> "TransformerSettings":
        for name in ("max_para_num", "max_para_len", "max_tgt_len"):
            if getattr(self, name) > self.max_position_embeddings:
                raise ValueError(
                    f"{name} {getattr(self, name)} is over max_position_embeddings "
                    f"{self.max_position_embeddings}; lower it"
                )
        return self


class MultiHeadSettings(TransformerSettings):
    """Transformers."""

    num_attention_heads: Annotated[PositiveInt, Binding.WEIGHTS] = 8
    """Heads of every attention."""

    @model_validator(mode="after")
    def _check_heads(self) -> "MultiHeadSettings":
        if self.hidden_size % self.num_attention_heads or self.hidden_size % 4:
            raise ValueError(
                f"hidden_size {self.hidden_size} must be a multiple of 4 and of "
                f"num_attention_heads {self.num_attention_heads}"
            )
        return self


class RecurrentSettings(ModelSettings):
    """LSTMs."""

    embedding_size: Annotated[PositiveInt, Binding.WEIGHTS] = 128
    """Width of the word embedding."""

    def summed_widths(self) -> int:
        return 16 * self.hidden_size  # an LSTM keeps its gates and cells too


class TokenLayers(Group):
    """Depth."""

    enc_word_layers: Annotated[PositiveInt, Binding.WEIGHTS] = 6
    """Encoder layers over tokens."""


class ParagraphLayers(Group):
    """Depth."""

    enc_graph_layers: Annotated[NonNegativeInt, Binding.WEIGHTS] = 2
    """Encoder layers over paragraphs."""


class DecoderLayers(Group):
    """Depth."""

    dec_graph_layers: Annotated[PositiveInt, Binding.WEIGHTS] = 8
    """Decoder layers."""


class CopierSettings(Group):
    """Copying."""

    copy_mechanism: Annotated[bool, Binding.WEIGHTS] = False
    """Let the decoder copy source tokens."""


class SequenceSettings(InputSettings):
    """How much a model reads."""

    max_src_len: PositiveInt = 500
    """Ids read of all the paragraphs together, shared among the documents."""


class FineTuningSettings(EncoderChoice, TransformerSettings):
    """Pretrained model."""

    needs_decoder: ClassVar[bool] = False

    encoder_config: Annotated[dict[str, Any] | None, Flag.HIDDEN, Binding.WEIGHTS] = None
    frozen_layers: Annotated[NonNegativeInt, Binding.OPTIMIZER] = 0
    """Pretrained layers that do not train, from the encoder's first; nor then do embeddings."""
    recompute: bool = False
    """Compute the pretrained layers again in the backward pass: less memory, more time."""

    def inactive(self) -> set[str]:
        replaced = {"enc_word_layers"} if self.encoder else {"frozen_layers", "recompute"}
        return super().inactive() | replaced

    def pretrained(self) -> PretrainedConfig | None:
        return None if self.encoder_config is None else self.pretrained_config()

    def pretrained_config(self) -> PretrainedConfig:
        return PretrainedConfig.of(self.encoder_config or {}, self.encoder)

    def pretrained_widths(self) -> int:
        config = self.pretrained()
        return config.width * (config.layers + config.decoder_layers) if config else 0

    def pretrained_limits(self, config: PretrainedConfig) -> dict[str, int]:
        return {
            "max_para_len": config.positions - 2,
            "frozen_layers": config.layers + config.decoder_layers,
        }

    @model_validator(mode="after")
    def _check_pretrained(self) -> "FineTuningSettings":
        if not (config := self.pretrained()):
            return self
        if config.family.has_decoder != self.needs_decoder:
            remedy = "choose a BART" if self.needs_decoder else "give --model_name graphsum-bart"
            raise ValueError(f"{self.model_name} cannot use {self.encoder}; {remedy}")
        for name, limit in self.pretrained_limits(config).items():
            if getattr(self, name) > limit:
                raise ValueError(f"{name} can be at most {limit} with {self.encoder}; lower it")
        return self
