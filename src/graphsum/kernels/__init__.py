"""The few general operations in which models spend their time. They know tensors, and no paper.

Each has a portable form and a fused one for the CPU. Call them as `kernels.name(…)`, because
`fuse_if_possible` rebinds the names.
"""

import os

import paddle

from graphsum.kernels.half import PADDLE_3
from graphsum.kernels.layout import split_heads
from graphsum.kernels.portable import (
    KeyValueCache,
    PaddedMemory,
    SegmentedMemory,
    additive_scores,
    attention,
    dropout,
    interpolate_rows,
    label_log_probs,
    layer_norm,
    linear,
    linear_gelu,
    linear_relu,
    lstm,
    pack_weight,
    segment_attention,
    top_log_probs,
    with_copies,
)
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.runtime.paddle_state import heap_tuning_allowed

__all__ = [
    "KeyValueCache",
    "PaddedMemory",
    "SegmentedMemory",
    "additive_scores",
    "attention",
    "dropout",
    "interpolate_rows",
    "label_log_probs",
    "layer_norm",
    "linear",
    "linear_gelu",
    "linear_relu",
    "lstm",
    "pack_weight",
    "segment_attention",
    "split_heads",
    "top_log_probs",
    "with_copies",
]
_PORTABLE = {name: globals()[name] for name in __all__}


def traceable() -> bool:
    """Whether decoding can be traced into a static graph. The fused cache works on the host."""
    return KeyValueCache is _PORTABLE["KeyValueCache"] and PADDLE_3


def fuse_if_possible(threads: int) -> bool:
    """Use the fused form on the CPU, unless GRAPHSUM_KERNELS or a failed build rules it out.

    Returns whether it is in use.
    """
    wanted = os.environ.get("GRAPHSUM_KERNELS") or "fused"
    if wanted not in ("fused", "portable"):
        raise UserError(f"GRAPHSUM_KERNELS is {wanted!r}; set it to fused or portable")
    form = _PORTABLE
    if wanted == "fused" and paddle.get_device() == "cpu":
        from graphsum.kernels.fused.build import BuildError, load_operators

        try:
            operators = load_operators()
        except BuildError as error:
            log.warning(f"going on without the fused CPU kernels, which is slower: {error}")
        else:
            from graphsum.kernels import fused

            operators.graphsum_configure(threads)
            if heap_tuning_allowed():
                operators.graphsum_keep_heap()
            form = {name: getattr(fused, name) for name in __all__}
            # Operators bring their own threads, so run a static graph's in turn, on this one.
            paddle.set_flags({"FLAGS_enable_pir_in_executor_trace_run": True})
    globals().update(form)
    return form is not _PORTABLE
