"""A pretrained model: which one, its family, and what its config.json says."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt

from graphsum.runtime.errors import UserError
from graphsum.settings.base import Binding, Group, validated

# Our copy of config.json's decoder_start_token_id. A stored config without it belongs to a
# checkpoint that was trained to start from </s>, whatever the original key says.
DECODER_START_KEY = "graphsum_decoder_start_id"


class PaddleNlpModel(NamedTuple):
    """Where paddlenlp keeps the parts of a family whose layers we do not have."""

    class_prefix: str
    tensor_prefix: str  # in the file of a model with a task's head
    embeddings: str  # attributes of the model
    layers: str


class Family(NamedTuple):
    has_decoder: bool = False
    first_position: Callable[[int], int] = lambda pad_id: 0  # the table's row for position 0
    counts_skipped_rows: bool = False  # in max_position_embeddings
    paddlenlp: PaddleNlpModel | None = None


# By the model_type of config.json.
FAMILIES = {
    "bert": Family(),
    "roberta": Family(first_position=lambda pad_id: pad_id + 1, counts_skipped_rows=True),
    "bart": Family(has_decoder=True, first_position=lambda pad_id: 2),
    "xlnet": Family(paddlenlp=PaddleNlpModel("XLNet", "transformer.", "word_embedding", "layer")),
    "ernie": Family(paddlenlp=PaddleNlpModel("Ernie", "ernie.", "embeddings", "encoder.layers")),
}


class EncoderChoice(Group):
    """Pretrained model."""

    encoder: Annotated[
        str | None, BeforeValidator(lambda value: value and str(value)), Binding.WEIGHTS
    ] = None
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
    decoder_start_id: NonNegativeInt | None = _named(DECODER_START_KEY, default=None)
    activation: Literal["gelu", "relu"] = _named(
        "hidden_act", "activation_function", default="gelu"
    )
    position_embedding_type: Literal["absolute"] = "absolute"
    scale_embedding: Literal[False] = False
    normalize_before: Literal[False] = False

    @classmethod
    def of(cls, values: Mapping[str, Any], name: object) -> "PretrainedConfig":
        if str(values.get("model_type")) not in FAMILIES:
            raise UserError(
                f"{name} has the architecture {values.get('model_type')}, which is not "
                f"supported; choose a model of {', '.join(FAMILIES)}"
            )
        config = validated(cls, values, f"config.json of {name}")
        if (config.decoder_start_id or 0) >= config.vocab_size:
            raise UserError(
                f"config.json of {name} has decoder_start_token_id {config.decoder_start_id}, "
                f"but only {config.vocab_size} ids; correct it"
            )
        return config

    @property
    def family(self) -> Family:
        return FAMILIES[self.model_type]

    @property
    def first_position(self) -> int:
        return self.family.first_position(self.pad_token_id)

    @property
    def positions(self) -> int:
        """The longest input."""
        return self.max_position_embeddings - self.first_position * self.family.counts_skipped_rows


class DebertaConfig(PretrainedConfig):
    """A DeBERTa-v3. It only reads, for `verify` and BERTScore, and so is not among `FAMILIES`."""

    position_buckets: PositiveInt
    type_vocab_size: Literal[0]
    relative_attention: Literal[True]
    max_relative_positions: Literal[-1] = -1
    position_biased_input: Literal[False]
    share_att_key: Literal[True]
    norm_rel_ebd: Literal["layer_norm"]
    pos_att_type: Literal["p2c|c2p"] | tuple[Literal["p2c"], Literal["c2p"]]

    @property
    def family(self) -> Family:
        return Family()
