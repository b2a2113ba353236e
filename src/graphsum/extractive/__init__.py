"""Ranking text, for a summary or for a model's input."""

from graphsum.extractive.centrality import central_passages, lexrank, like_query
from graphsum.extractive.documents import cluster_sentences
from graphsum.extractive.graphrank import graphrank
from graphsum.extractive.lead import lead, lead_words, share_budget
from graphsum.extractive.passages import Passage, sentences_of

__all__ = [
    "Passage",
    "central_passages",
    "cluster_sentences",
    "graphrank",
    "lead",
    "lead_words",
    "lexrank",
    "like_query",
    "sentences_of",
    "share_budget",
]
