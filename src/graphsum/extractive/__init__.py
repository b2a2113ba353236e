"""Ranking text, for a summary or for a model's input."""

from graphsum.extractive.lead import lead, share_budget

__all__ = ["lead", "share_budget"]
