"""Graph-based abstractive multi-document summarization on PaddlePaddle."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphsum._version import __version__ as __version__
from graphsum.errors import GraphSumError, UserError

if TYPE_CHECKING:
    from graphsum.corpus import Cluster, read_corpus, read_documents
    from graphsum.graphs import build_graph
    from graphsum.summarizer import Summarizer, Summary

__all__ = [
    "Cluster",
    "GraphSumError",
    "Summarizer",
    "Summary",
    "UserError",
    "build_graph",
    "read_corpus",
    "read_documents",
]

# Imported at first use, so that `graphsum --help` starts at once.
_HOMES = {
    **dict.fromkeys(["Cluster", "read_corpus", "read_documents"], "graphsum.corpus"),
    **dict.fromkeys(["Summarizer", "Summary"], "graphsum.summarizer"),
    "build_graph": "graphsum.graphs",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphsum' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
