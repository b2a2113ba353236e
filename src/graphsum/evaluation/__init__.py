"""ROUGE, with a signature that says how it was computed."""

from graphsum.evaluation.scores import Scores, score
from graphsum.evaluation.summary_files import read_pairs

__all__ = ["Scores", "read_pairs", "score"]
