"""Graph-based abstractive multi-document summarization on PaddlePaddle."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphsum._version import __version__ as __version__
from graphsum.runtime.errors import GraphSumError, UserError, required_packages

if TYPE_CHECKING:
    from graphsum.commands.average import average
    from graphsum.commands.compare import compare
    from graphsum.commands.infer import infer
    from graphsum.commands.preprocess import preprocess
    from graphsum.commands.train import train
    from graphsum.commands.verify import verify
    from graphsum.commands.vocab import vocab
    from graphsum.corpus import Cluster, read_corpus, read_documents
    from graphsum.graphs import build_graph
    from graphsum.models.graphsum.network import GraphSum as GraphSum
    from graphsum.summarizer import Summarizer, Summary

# Without GraphSum, so that `import *` does not start Paddle.
__all__ = [
    "Cluster",
    "GraphSumError",
    "Summarizer",
    "Summary",
    "UserError",
    "average",
    "build_graph",
    "compare",
    "infer",
    "preprocess",
    "read_corpus",
    "read_documents",
    "train",
    "verify",
    "vocab",
]

# Imported at first use, so that `graphsum --help` starts at once.
_COMMANDS = "average", "compare", "infer", "preprocess", "train", "verify", "vocab"
_HOMES = {
    **dict.fromkeys(["Cluster", "read_corpus", "read_documents"], "graphsum.corpus"),
    **dict.fromkeys(["Summarizer", "Summary"], "graphsum.summarizer"),
    **{name: f"graphsum.commands.{name}" for name in _COMMANDS},
    "build_graph": "graphsum.graphs",
    "GraphSum": "graphsum.models.graphsum.network",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphsum' has no attribute {name!r}")
    with required_packages():
        if name == "GraphSum":
            import_module("graphsum.runtime.paddle_state").import_paddle()
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "GraphSum", "__version__"]
