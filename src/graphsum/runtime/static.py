"""Static graphs, and the tensors that they keep after a failed run."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import paddle
from paddle import nn

_graphs: WeakSet[Any] = WeakSet()  # layers whose `forward` Paddle has replaced


def static_graph(layer: nn.Layer, specs: list[Any]) -> nn.Layer:
    """The layer as one program, which is built at its first call.

    Nothing of ours branches on a tensor, so tracing is enough. Paddle would otherwise rewrite the
    source of `forward`, into a file under the user's home.
    """
    paddle.jit.not_to_static(type(layer).forward)
    graph = paddle.jit.to_static(layer, specs, backend=None, full_graph=True)
    _graphs.add(graph)
    return graph


def release_graph_tensors() -> None:
    """Free what a run that failed halfway has left behind. No graph may await its backward pass.

    Paddle keeps a graph's variables in scopes that outlive the graph, and empties them only after
    a whole run. Each run shares the weights into its scope anew, so those may go too.
    """
    for graph in _graphs:
        for _, program in graph.forward.program_cache._caches.values():
            for variable in _variables(program):
                with suppress(ValueError):  # a list of other variables, not a tensor
                    variable.get_tensor()._clear()


def _variables(program: Any) -> Iterator[Any]:
    if hasattr(program, "_scope_cache"):
        for scopes in program._scope_cache.values():
            yield from (each.find_var(name) for each in scopes for name in each.local_var_names())
        return
    # Before Paddle 3, a scope does not list its variables.
    built = [value for value in vars(program).values() if isinstance(value, paddle.static.Program)]
    names = {variable.name for each in built for variable in each.list_vars()}
    for scopes in program._legacy_scope_cache.values():
        yield from filter(None, (each.find_var(name) for each in scopes for name in names))
