"""What the layers of one Transformer stack have in common."""

from dataclasses import dataclass

from graphsum.models.settings import FineTuningSettings, MultiHeadSettings, TransformerSettings


@dataclass(frozen=True)
class TransformerConfig:
    width: int
    heads: int
    inner_width: int  # of a feed-forward layer
    activation: str
    hidden_dropout: float
    attention_dropout: float
    init_std: float | None  # None where pretrained weights replace the first ones
    post_norm: bool = False  # after each residual, as in BERT and BART, or before each sub-layer
    norm_epsilon: float = 1e-6

    @classmethod
    def of(cls, settings: MultiHeadSettings) -> "TransformerConfig":
        return cls.of_size(settings, settings.hidden_size, settings.num_attention_heads)

    @classmethod
    def of_size(cls, settings: TransformerSettings, width: int, heads: int) -> "TransformerConfig":
        rates = settings.hidden_dropout_prob, settings.attention_probs_dropout_prob
        return cls(width, heads, 4 * width, settings.hidden_act, *rates, settings.initializer_range)

    @classmethod
    def pretrained(cls, settings: FineTuningSettings) -> "TransformerConfig":
        stored = settings.pretrained_config()
        sizes = stored.width, stored.heads, stored.inner, stored.activation
        rates = settings.hidden_dropout_prob, settings.attention_probs_dropout_prob
        return cls(*sizes, *rates, None, post_norm=True, norm_epsilon=stored.layer_norm_eps)
