"""Files to clusters. One reader a format."""

from graphsum.corpus.cluster import Cluster
from graphsum.corpus.folders import read_documents
from graphsum.corpus.formats import corpus_files, is_corpus, read_corpus, read_input
from graphsum.corpus.structure import structure_of

__all__ = [
    "Cluster",
    "corpus_files",
    "is_corpus",
    "read_corpus",
    "read_documents",
    "read_input",
    "structure_of",
]
