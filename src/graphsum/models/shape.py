"""What the layers of one stack have in common."""

from dataclasses import dataclass, replace

from paddle import nn

from graphsum.settings.model import ModelSettings


@dataclass(frozen=True)
class Shape:
    width: int
    heads: int
    inner: int  # width inside a feed-forward layer
    gelu: bool
    hidden_rate: float
    attention_rate: float
    deviation: float  # of the weights that start from a truncated normal
    norm_last: bool = False  # after each residual, as in BERT and BART; or before each sub-layer
    epsilon: float = 1e-6

    @classmethod
    def of(cls, settings: ModelSettings) -> "Shape":
        return cls(
            settings.hidden_size,
            settings.num_attention_heads,
            4 * settings.hidden_size,
            settings.hidden_act == "gelu",
            settings.hidden_dropout_prob,
            settings.attention_probs_dropout_prob,
            settings.initializer_range,
        )

    @classmethod
    def pretrained(cls, settings: ModelSettings) -> "Shape":
        config = settings.pretrained()
        sizes = config.width, config.heads, config.inner, config.activation == "gelu"
        rates = settings.hidden_dropout_prob, settings.attention_probs_dropout_prob
        return cls(*sizes, *rates, settings.initializer_range, True, config.layer_norm_eps)

    def resized(self, width: int, heads: int) -> "Shape":
        return replace(self, width=width, heads=heads, inner=4 * width)

    def small_normal(self) -> nn.initializer.Initializer | None:
        """None for pretrained layers: their weights are replaced, and this one is slow."""
        return None if self.norm_last else nn.initializer.TruncatedNormal(std=self.deviation)
