"""A pretrained model: which one, and what its config.json says."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt

from graphsum.errors import UserError
from graphsum.settings.base import Group, validated

OWN_LAYERS = ("bert", "roberta", "bart")
THROUGH_PADDLENLP = ("xlnet", "ernie")
DEFAULT_BART = "facebook/bart-base"


class EncoderChoice(Group):
    """Pretrained model."""

    encoder: Annotated[str | None, BeforeValidator(lambda value: value and str(value))] = None
    """A Hugging Face name or a folder: BERT, RoBERTa, XLNet or ERNIE in place of the token layers,
    or the BART of graphsum-bart. Its tokenizer is the vocabulary."""


def _named(*keys: str, **more: Any) -> Any:
    return Field(validation_alias=AliasChoices(*keys), **more)


class PretrainedConfig(Group):
    """Each `Literal` is all that our layers compute."""

    model_config = ConfigDict(extra="ignore")

    model_type: str
    vocab_size: PositiveInt
    width: PositiveInt = _named("hidden_size", "d_model")
    heads: PositiveInt = _named("num_attention_heads", "encoder_attention_heads", "n_head")
    inner: PositiveInt = _named("intermediate_size", "encoder_ffn_dim", "d_inner")
    layers: PositiveInt = _named("encoder_layers", "num_hidden_layers", "n_layer")
    decoder_layers: NonNegativeInt = 0
    decoder_attention_heads: PositiveInt | None = None
    decoder_ffn_dim: PositiveInt | None = None
    max_position_embeddings: PositiveInt = 512
    type_vocab_size: PositiveInt = 2
    layer_norm_eps: float = 1e-5
    pad_token_id: NonNegativeInt = 1
    activation: Literal["gelu", "relu"] = _named(
        "hidden_act", "activation_function", default="gelu"
    )
    position_embedding_type: Literal["absolute"] = "absolute"
    scale_embedding: Literal[False] = False
    normalize_before: Literal[False] = False

    @classmethod
    def of(cls, values: Mapping[str, Any], name: object) -> "PretrainedConfig":
        known = (*OWN_LAYERS, *THROUGH_PADDLENLP)
        if values.get("model_type") not in known:
            raise UserError(
                f"{name} has the architecture {values.get('model_type')}, which is not "
                f"supported; choose a model of {', '.join(known)}"
            )
        return validated(cls, values, f"config.json of {name}")

    @property
    def first_row(self) -> int:
        """Of the position table."""
        return {"roberta": self.pad_token_id + 1, "bart": 2}.get(self.model_type, 0)

    @property
    def positions(self) -> int:
        """The longest input. Only RoBERTa's config counts the rows that it skips."""
        return self.max_position_embeddings - self.first_row * (self.model_type == "roberta")
