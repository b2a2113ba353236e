"""ROUGE, significance and reports."""

from graphsum.evaluation.scores import Scores, score

__all__ = ["Scores", "score"]
