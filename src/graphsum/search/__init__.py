"""Beam search and its rules. It knows models only through their contract."""

from graphsum.search.beam import BeamSearch, Hypothesis
from graphsum.search.sentences import search_by_sentences

__all__ = ["BeamSearch", "Hypothesis", "search_by_sentences"]
