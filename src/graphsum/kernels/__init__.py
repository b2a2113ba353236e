"""The few operations in which models spend their time. Heads are slices of the last axis."""

from graphsum.kernels.portable import (
    BeamCache,
    TokenMemory,
    attention,
    dropout,
    label_log_probs,
    layer_norm,
    linear,
    paragraph_attention,
    top_log_probs,
)

__all__ = [
    "BeamCache",
    "TokenMemory",
    "attention",
    "dropout",
    "label_log_probs",
    "layer_norm",
    "linear",
    "paragraph_attention",
    "top_log_probs",
]
