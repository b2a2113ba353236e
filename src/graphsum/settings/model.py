"""The shape of a network, and the search that decodes with it."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from graphsum.settings.base import Flag, Group
from graphsum.settings.data import InputSettings
from graphsum.settings.pretrained import EncoderChoice, PretrainedConfig

ModelName = Literal[
    "graphsum", "graphsum-bart", "flat", "hierarchical", "dmca", "pointer", "himap", "tan"
]
Fraction = Annotated[float, Field(ge=0, lt=1)]


class Architecture(EncoderChoice):
    """Size of the network (fixed once it has weights)."""

    model_name: ModelName = "graphsum"
    """The system."""
    hidden_size: PositiveInt = 256
    """Width of every layer; feed-forward layers are four times as wide inside."""
    embedding_size: PositiveInt = 128
    """Width of the word embedding of pointer, himap and tan."""
    num_attention_heads: PositiveInt = 8
    """Heads of every attention."""
    enc_word_layers: PositiveInt = 6
    """Encoder layers over the tokens of each paragraph."""
    enc_graph_layers: NonNegativeInt = 2
    """Encoder layers over paragraphs."""
    dec_graph_layers: PositiveInt = 8
    """Decoder layers."""
    block_size: PositiveInt = 256
    """Tokens in a block of dmca's local attention."""
    max_position_embeddings: PositiveInt = 512
    """Rows of the position tables."""
    weight_sharing: bool = True
    """Score the output with the word embedding."""
    graph_decoder: bool = True
    """False is the ablation without the decoder's graph bias and position predictor."""
    copy_mechanism: bool = False
    """Let the decoder copy source tokens."""
    encoder_config: Annotated[dict[str, Any] | None, Flag.HIDDEN] = None  # its config.json

    def pretrained(self) -> PretrainedConfig:
        return PretrainedConfig.of(self.encoder_config or {}, self.encoder)


class ModelSettings(Architecture, InputSettings):
    """Network."""

    graph_encoder: bool = True
    """False is the ablation without the encoder's graph bias."""
    graph_attention: bool = True
    """False is tan's ablation with a plain softmax in place of PageRank."""
    distraction: bool = True
    """False is tan's ablation that attends to the rank itself, and not to its rise."""
    pos_win: PositiveFloat = 2.0
    """Twice the sigma of the Gaussian graph bias."""
    hidden_act: Literal["relu", "gelu"] = "relu"
    """Activation of the feed-forward layers."""
    hidden_dropout_prob: Fraction = 0.1
    """Dropout on embeddings, inside feed-forward layers and after each sub-layer."""
    attention_probs_dropout_prob: Fraction = 0.1
    """Dropout on attention weights."""
    initializer_range: PositiveFloat = 0.02
    """Deviation of the weights that start from a truncated normal."""
    label_smooth_eps: Fraction = 0.1
    """Label smoothing."""
    frozen_layers: NonNegativeInt = 0
    """Pretrained layers that do not train, from the encoder's first; nor then do embeddings."""
    recompute: bool = False
    """Compute the pretrained layers again in the backward pass: less memory, more time."""
    close_gates: bool = False
    """Run graphsum-bart without its graph mechanisms."""

    # The release's model file spells these out; every published model has these values.
    preprocess_command: Annotated[Literal["n"], Flag.HIDDEN] = "n"
    postprocess_command: Annotated[Literal["da"], Flag.HIDDEN] = "da"


class SearchSettings(Group):
    """Beam search."""

    beam_size: PositiveInt = 5
    """Hypotheses kept for each cluster."""
    len_penalty: NonNegativeFloat = 0.6
    """Exponent of the length penalty; higher favours longer summaries."""
    min_out_len: NonNegativeInt = 0
    """Ids before a summary may end."""
    max_out_len: PositiveInt = 300
    """Ids after which a summary is cut."""
    block_trigram: bool = True
    """Forbid a summary to repeat three words in a row."""
    bigram_reward: NonNegativeFloat = 0.0
    """Weight of Tan et al.'s reward for bigrams of the source."""
    sentence_beam_size: NonNegativeInt = 0
    """For tan: summaries kept by the hierarchical search. 0 leaves it out."""
    decode_batch_size: PositiveInt = 16
    """Clusters decoded together. It changes speed and memory, not results."""
