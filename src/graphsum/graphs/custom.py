"""A user's own graph: a matrix, or a function that makes one."""

import inspect
import marshal
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphsum.corpus.cluster import Cluster, CustomGraph
from graphsum.runtime.errors import UserError
from graphsum.runtime.identity import code_identity, identity
from graphsum.runtime.user_code import file_of, is_custom, short_name, user_object


@dataclass(frozen=True)
class _InFile:
    """FILE.py:NAME. It reaches a worker process as its name, since no import finds that file."""

    name: str

    def __call__(self, paragraphs: list[str], documents: Sequence[int] = ()) -> ArrayLike:
        return _call(_resolved(self.name), paragraphs, documents)


def custom_graph(
    graph: CustomGraph | None, paragraphs: Sequence[str], documents: Sequence[int]
) -> NDArray[np.float64]:
    if graph is None:
        raise UserError('the custom graph needs a "graph" column, or --graph_function')
    values = _call(graph, paragraphs, documents) if callable(graph) else graph
    count = len(paragraphs)
    remedy = f"give {count} × {count} numbers from 0 to 1, a row for each paragraph"
    try:
        matrix = np.array(values, np.float64)
    except (TypeError, ValueError):
        raise UserError(f"the graph is not a matrix of numbers; {remedy}") from None
    if matrix.shape != (count, count):
        raise UserError(f"the graph has the shape {list(matrix.shape)}; {remedy}")
    if not (np.abs(matrix - 0.5) <= 0.5 + 1e-5).all():  # a cosine may be off by rounding
        raise UserError(f"the graph has values from {matrix.min()} to {matrix.max()}; {remedy}")
    return matrix


def with_graph_function(clusters: Iterable[Cluster], name: str | None) -> Iterator[Cluster]:
    """Give each cluster the function FILE.py:NAME or MODULE:NAME, where one is named."""
    if name is None:
        return iter(clusters)
    function = _resolved(name)
    if is_custom(name):
        function = _InFile(f"{file_of(name)}:{short_name(name)}")
    return (replace(cluster, graph=function) for cluster in clusters)


def graph_function_identity(name: str) -> str:
    function = _resolved(name)
    if is_custom(name):
        return identity(short_name(name), code_identity(file_of(name), file_of(name).parent))
    module = sys.modules.get(name.partition(":")[0]) or inspect.getmodule(function)
    if not (module and module.__spec__ and module.__spec__.has_location):  # as in a notebook
        return identity(name, marshal.dumps(getattr(function, "__code__", None), 2).hex())
    file = Path(str(module.__spec__.origin))
    root = file.parents[len(module.__spec__.parent.split(".")) if module.__spec__.parent else 0]
    return identity(name.rpartition(":")[2], code_identity(file, root))


def _call(
    function: Callable[..., ArrayLike], paragraphs: Sequence[str], documents: Sequence[int]
) -> ArrayLike:
    try:
        _, *further = inspect.signature(function).parameters  # the first may have any name
    except ValueError:  # a compiled function may not say
        further = []
    keywords = {"documents": list(documents)} if "documents" in further else {}
    return function(list(paragraphs), **keywords)


def _resolved(name: str) -> Callable[..., ArrayLike]:
    remedy = "give FILE.py:NAME or MODULE:NAME"
    if is_custom(name):
        function = user_object(name, "graph_function")
    else:
        if "" not in sys.path:
            sys.path.append("")  # the current folder, as under `python -m`
        try:
            function = pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise UserError(f"graph_function {name}: {error}; {remedy}") from None
    if not callable(function):
        raise UserError(f"graph_function {name} is no function; {remedy}")
    return function
