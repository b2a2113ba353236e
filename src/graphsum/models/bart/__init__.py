"""BART with GraphSum's mechanisms, each behind a gate that starts at zero."""

from graphsum.models.bart.network import GraphSumBart

__all__ = ["GraphSumBart"]
