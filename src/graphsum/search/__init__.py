"""Beam search and its rules. It knows models only through their contract."""

from graphsum.search.beam import BeamSearch, Hypothesis

__all__ = ["BeamSearch", "Hypothesis"]
