"""Files to clusters. One reader a format."""

from graphsum.corpus.cluster import Cluster
from graphsum.corpus.formats import corpus_files, read_corpus

__all__ = ["Cluster", "corpus_files", "read_corpus"]
