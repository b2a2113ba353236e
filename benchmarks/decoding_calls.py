"""Python-level calls into Paddle in one step of beam search, with the kernels that a GPU runs.

A call is an operator, a transfer or the run of a static graph. A step is all that happens between
two readings of the proposals on the host, so the count covers the reordering and the top-k too. The
models have the paper's depth and random weights. To count another version, put its `src` on
PYTHONPATH.
"""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from itertools import pairwise
from statistics import median_low
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np

BART = {"model_type": "bart", "vocab_size": 200, "hidden_size": 16, "num_attention_heads": 2}
BART |= {"intermediate_size": 32, "num_hidden_layers": 1, "decoder_layers": 12}
SYSTEMS: dict[str, dict[str, Any]] = {
    "graphsum": {},
    "graphsum with copying": {"model_name": "graphsum", "copy_mechanism": True},
    "graphsum-bart": {"encoder_config": BART},
    **{name: {} for name in ("flat", "hierarchical", "pointer", "himap", "dmca", "tan")},
}
# The widths do not change the number of calls.
SIZES = {"hidden_size": 16, "num_attention_heads": 2, "max_out_len": 12, "block_trigram": False}
VOCABULARY = SimpleNamespace(size=200, start_id=4, end_id=5, pad_id=6, break_id=8)
# The profiler does not see these, because the interpreter calls them directly.
ARITHMETIC = [
    "add",
    "radd",
    "sub",
    "rsub",
    "mul",
    "rmul",
    "truediv",
    "rtruediv",
    "floordiv",
    "mod",
    "pow",
    "matmul",
]
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]
STEP_END = "end of a step"


@contextmanager
def recorded_calls() -> Iterator[list[str]]:
    """The names of the calls into Paddle's C++ side, with STEP_END at each step's last transfer."""
    import paddle

    names: list[str] = []
    methods = {"numpy", "contiguous", "clone", "_copy_to", "_getitem_dygraph", "_setitem_dygraph"}

    def profile(frame: Any, event: str, function: Any) -> None:
        if event == "call" and frame.f_code.co_name == "_to_tensor_non_static":
            names.append("to_tensor")
        elif event == "c_call":
            name, owner = function.__name__, getattr(function, "__self__", None)
            on_tensor = isinstance(owner, paddle.Tensor) and name in methods
            if on_tensor or ".ops" in str(function.__module__) or "run_program" in name:
                names.append(name)
            if on_tensor and name == "numpy" and owner.dtype == paddle.int64 and owner.ndim == 3:
                names.append(STEP_END)  # these are the proposed ids

    def counted(method: Callable[..., Any]) -> Callable[..., Any]:
        return wraps(method)(lambda *operands: names.append(method.__name__) or method(*operands))

    with ExitStack() as stack:
        for name in (f"__{name}__" for name in (*ARITHMETIC, *COMPARISONS)):
            stack.enter_context(
                patch.object(paddle.Tensor, name, counted(getattr(paddle.Tensor, name)))
            )
        sys.setprofile(profile)
        stack.callback(sys.setprofile, None)
        yield names


def calls_by_step(decode: Callable[[], object]) -> list[Counter[str]]:
    """The first entry is that of the encoder and the first step."""
    decode()  # builds the graphs
    with recorded_calls() as names:
        decode()
    ends = [index for index, name in enumerate(names) if name == STEP_END]
    return [Counter(names[start + 1 : end]) for start, end in pairwise([-1, *ends])]


def count(system: str, clusters: int) -> list[int]:
    import paddle

    from graphsum.data import Example

    try:
        from graphsum.inference.generator import SummaryGenerator
        from graphsum.models.weights import build_model
        from graphsum.settings.job import Settings
    except ImportError:  # version 0.1.0
        from graphsum.inference.decoder import Decoder as SummaryGenerator
        from graphsum.settings.combined import Settings

        from graphsum.models import build_model

    paddle.seed(0)
    settings = Settings(**{"model_name": system} | SIZES | SYSTEMS[system])
    model = build_model(getattr(settings, "model", settings), VOCABULARY)
    random = np.random.default_rng(0)
    graphs = {"similarity": np.eye(3, dtype=np.float32)}
    examples = [Example("", list(random.integers(9, 200, (3, 5))), graphs) for _ in range(clusters)]
    generator = SummaryGenerator(model, VOCABULARY, settings)
    return [calls.total() for calls in calls_by_step(lambda: generator(examples))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=list(SYSTEMS))
    parser.add_argument("--clusters", type=int, default=16)
    options = parser.parse_args()
    os.environ["GRAPHSUM_KERNELS"] = "portable"
    from graphsum.models.start import start_paddle

    start_paddle(threads=1)
    print(f"{'':<24}{'encoder and step 1':>20}{'later steps: median':>22}{'most':>6}")
    for system in options.systems:
        first, *later = count(system, options.clusters)
        print(f"{system:<24}{first:>20}{median_low(later):>22}{max(later):>6}", flush=True)
