"""Tan, Wan and Xiao 2017: hierarchical LSTMs with graph-based attention."""

from graphsum.models.tan.network import Tan

__all__ = ["Tan"]
