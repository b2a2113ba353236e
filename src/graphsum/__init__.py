"""Graph-based abstractive multi-document summarization on PaddlePaddle."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphsum.errors import GraphSumError, UserError

if TYPE_CHECKING:
    from graphsum.graphs import build_graph

__version__ = "0.1.0"
__all__ = ["GraphSumError", "UserError", "build_graph"]

# Imported at first use, so that `graphsum --help` starts at once.
_HOMES = {"build_graph": "graphsum.graphs"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphsum' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
