"""Each fused operator refuses inputs that would take it outside its memory."""

import re
from types import SimpleNamespace

import numpy as np
import paddle
import pytest
from paddle.static import InputSpec

from graphsum.kernels import fused
from graphsum.kernels.fused import run
from graphsum.kernels.fused.build import load_operators

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(int(paddle.version.major) < 3, reason="needs PaddlePaddle 3"),
]


@pytest.fixture(autouse=True, scope="module")
def _operators():
    load_operators().graphsum_configure(1)


def floats(*shape):
    return paddle.randn(shape)


def learned(*shape):
    return paddle.create_parameter(shape, "float32")


def ints(values):
    return paddle.to_tensor(values, "int64")


def accepted():
    """For each operator, arguments that it accepts, in order."""
    seed, states, packed = ints([1]), floats(2, 3, 8), floats(10, 8)
    segments = {"lengths": ints([[4, 2], [4, 0]]), "starts": ints([0, 6])}
    keys, values = run("graphsum_arrange_segments", packed, packed, 2, False)
    by_head = floats(2, 2, 5, 4)
    return {
        "linear": {"states": states, "weight": floats(8, 5), "bias": floats(5)},
        "linear_relu": {"states": states, "weight": floats(8, 5), "bias": floats(5)},
        "pack": {"weight": floats(8, 5), "transposed": False, "quantized": False},
        "norm": {"states": states, "weight": floats(8), "bias": floats(8), "epsilon": 1e-6},
        "drop": {"states": states, "seed": seed, "rate": 0.5},
        "relu_drop": {"states": states, "seed": seed, "rate": 0.5},
        "attend": {"query": states, "key": packed, "value": packed, "weights": floats(2, 2, 3, 2)}
        | {"counts": ints([3, 3]), **segments, "seed": seed}
        | {"heads": 2, "kind": 3, "rate": 0.0, "bias_trains": False},
        "attend_past": {"query": states, "key": states, "value": states, "past": floats(6, 16)}
        | {"ancestry": paddle.arange(6).unsqueeze(1), "heads": 2},
        "arrange_segments": {"key": packed, "value": packed, "heads": 2, "halves": False},
        "attend_segments": {"query": states, "keys": keys, "values": values}
        | {"weights": floats(2, 2, 3, 2), **segments, "shifted": False},
        "split_heads": {"states": states, "heads": 2},
        "transpose_keys": {"key": by_head},
        "attend_padded": {"query": floats(2, 2, 3, 4)}
        | {"key": run("graphsum_transpose_keys", by_head)[0], "value": by_head}
        | {"padding": floats(2, 1, 1, 5), "bias": floats(2, 2, 3, 5)},
        "interpolate_rows": {"matrix": states, "positions": floats(2, 4, 5, 1)},
        "relative_scores": {"query": states, "key": states, "for_queries": floats(6, 8)}
        | {"for_keys": floats(6, 8), "heads": 2},
        "lstm": {"inputs": states, "weight": floats(2, 8), "hidden": floats(2, 2)}
        | {"cell": floats(2, 2)},
        "additive": {"query": states, "key": floats(2, 5, 8), "energy": floats(8)},
        "log_probs": {"states": floats(2, 8), "table": packed, "bias": floats(10)}
        | {"labels": ints([0, 9]), "table_trains": True},
        "top": {"logits": states, "count": 8, "bans": True, "banned": 7},
        "mix_copies": {"logits": states, "generate": paddle.rand([2, 3, 1])}
        | {"copy": paddle.rand([2, 3, 2]), "ids": ints([[[0, 7]], [[1, 1]]])},
    }


OPERATORS = (  # noqa: SIM905
    "linear pack norm drop relu_drop attend attend_past arrange_segments attend_segments "
    "split_heads transpose_keys attend_padded interpolate_rows lstm additive log_probs top "
    "mix_copies linear_relu relative_scores"
).split()
# Their one tensor may have any size along each axis.
ANY_SIZE = {"pack", "drop", "relu_drop", "split_heads", "transpose_keys", "top"}


def call(operator, **changes):
    return run(f"graphsum_{operator}", *(accepted()[operator] | changes).values())


def tensors_of(operator):
    return {name: x for name, x in accepted()[operator].items() if isinstance(x, paddle.Tensor)}


def refusal(operator, message=""):
    return pytest.raises(ValueError, match=rf"\b{operator}: .*{re.escape(message)}")


@pytest.mark.parametrize("operator", OPERATORS)
def test_every_tensor_must_have_its_type(operator):
    call(operator)
    for name, tensor in tensors_of(operator).items():
        wrong, right = ("int32", "int64") if tensor.is_integer() else ("float64", "float32")
        with refusal(operator, f"{name} is {wrong}, not {right}"):
            call(operator, **{name: tensor.astype(wrong)})


@pytest.mark.parametrize("operator", sorted(set(OPERATORS) - ANY_SIZE))
def test_every_tensor_must_fit_the_others(operator):
    free = {(name, "states", 0) for name in ("linear", "linear_relu")}
    free |= {("norm", "states", 0), ("attend_past", "past", 0)}
    free |= {("attend_past", "ancestry", -1), ("interpolate_rows", "matrix", -1)}
    free |= {("mix_copies", "logits", -1)}
    for name, tensor in tensors_of(operator).items():
        for axis in (0, -1):
            if (operator, name, axis) not in free:
                with refusal(operator):
                    call(operator, **{name: paddle.concat([tensor] * 9, axis)})


@pytest.mark.parametrize("operator", sorted(set(OPERATORS) - {"drop", "relu_drop"}))
def test_no_tensor_may_be_a_scalar(operator):
    for name, tensor in tensors_of(operator).items():
        with refusal(operator, f"{name} is [], not ["):
            call(operator, **{name: paddle.zeros([], tensor.dtype)})


@pytest.mark.parametrize("operator", OPERATORS)
def test_a_strided_view_gives_what_its_copy_gives(operator):
    arguments = accepted()[operator]
    views = {
        name: paddle.stack([x, x + 1], -1)[..., 0]
        for name, x in arguments.items()
        if isinstance(x, paddle.Tensor)
    }
    assert not all(view.is_contiguous() for view in views.values())
    for got, want in zip(
        call(operator, **arguments | views), call(operator, **arguments), strict=True
    ):
        np.testing.assert_array_equal(got.numpy(), want.numpy())


@pytest.mark.parametrize(
    ("operator", "name", "value", "message"),
    [
        ("linear", "weight", np.zeros((1, 8, 3), "float32"), "weight is [1, 8, 3], not [1, 8, "),
        ("norm", "states", np.zeros((2, 0), "float32"), "with an empty last axis"),
        ("drop", "rate", 1.0, "rate: 1 is outside [0, 1)"),
        ("relu_drop", "rate", -0.5, "rate: -0.5 is outside [0, 1)"),
        ("attend", "heads", 3, "3 heads do not divide the width 8"),
        ("attend", "heads", 0, "0 heads do not divide"),
        ("attend", "kind", 5, "kind: 5 is outside 0 to 4"),
        ("attend", "counts", [3, 2], "query has 6 rows, not 5"),
        ("attend", "counts", [4, 2], "query counts differ"),
        ("attend", "counts", [-1, 7], "counts: -1 is outside 0 to 6"),
        ("attend", "lengths", [[4, 2], [4, 1]], "group 1 ends at key 11, but there are 10"),
        ("attend", "lengths", [[4, -2], [4, 0]], "lengths: -2 is outside 0 to 10"),
        ("attend", "lengths", [[2**63 - 1] * 2] * 2, "is outside 0 to 10"),
        ("attend", "lengths", np.zeros((2, 0), "int64"), "there are no segments"),
        ("attend", "starts", [-1, 6], "starts: -1 is outside 0 to 10"),
        ("attend_past", "heads", 3, "3 heads do not divide the width 8"),
        ("attend_past", "ancestry", [[0, 6]] * 6, "ancestry: 6 is outside 0 to 5"),
        ("attend_past", "ancestry", [[-1, 0]] * 6, "ancestry: -1 is outside 0 to 5"),
        ("attend_past", "ancestry", np.zeros((6, 0), "int64"), "ancestry has no steps"),
        ("arrange_segments", "heads", -2, "-2 heads do not divide the width 8"),
        ("attend_segments", "starts", [0, 7], "group 1 ends at key 11, but there are 10"),
        ("attend_segments", "lengths", [[-1, 2], [4, 0]], "lengths: -1 is outside 0 to 10"),
        ("split_heads", "heads", 3, "3 heads do not divide the width 8"),
        ("attend_padded", "bias", np.zeros((2, 2, 2, 5), "float32"), "broadcast to [2, 2, 3, 5]"),
        ("log_probs", "labels", [0, 10], "labels: 10 is outside 0 to 9"),
        ("log_probs", "labels", [-1, 9], "labels: -1 is outside 0 to 9"),
        ("top", "count", 0, "count: 0 is outside 1 to 8"),
        ("top", "count", 9, "count: 9 is outside 1 to 8"),
        ("top", "banned", 8, "banned: 8 is outside 0 to 7"),
        ("top", "banned", -1, "banned: -1 is outside 0 to 7"),
        ("mix_copies", "ids", [[[0, 8]], [[1, 1]]], "ids: 8 is outside 0 to 7"),
        ("mix_copies", "ids", [[[0, 7]], [[-1, 1]]], "ids: -1 is outside 0 to 7"),
    ],
)
def test_a_value_out_of_range_is_named(operator, name, value, message):
    if isinstance(value, list | np.ndarray):
        value = paddle.to_tensor(value)
    with refusal(operator, message):
        call(operator, **{name: value})


@pytest.mark.parametrize(
    "shape", [(2, 3, 5), (3, 1, 1, 5), (2, 4, 1, 5), (2, 1, 2, 5), (2, 1, 1, 4)], ids=str
)
def test_attention_refuses_a_bias_that_does_not_fit(shape):
    key = floats(2, 5, 8)
    with refusal("attend", f"bias is {list(shape)}"):
        fused.attention(floats(2, 3, 8), key, key, 2, floats(*shape), 0.0)


def test_a_static_graph_raises_too():
    table, bias = floats(10, 8), floats(10)

    def loss(states, labels):
        return fused.label_log_probs(states, table, bias, labels)[0]

    specs = [InputSpec([None, 8]), InputSpec([None], "int64")]
    static = paddle.jit.to_static(loss, input_spec=specs, full_graph=True)
    static(floats(2, 8), ints([0, 9]))
    with pytest.raises(ValueError, match="log_probs: labels: 10 is outside 0 to 9"):
        static(floats(2, 8), ints([0, 10]))


def test_a_packed_weight_has_no_gradient():
    states = learned(3, 8)
    output = fused.linear(states, fused.pack_weight(floats(8, 5)), floats(5))
    with refusal("linear backward", "a packed weight has no gradient"):
        output.sum().backward()


def test_groups_that_share_keys_have_no_gradient():
    key = learned(10, 8)
    memory = fused.SegmentedMemory(key, key, 2, SimpleNamespace(lengths=ints([[6], [4]])))
    memory.select(ints([0, 0]))
    output = memory.attend(floats(2, 3, 8), None, 0.0)
    with refusal("attend backward", "group 1 starts before the last one ends"):
        output.sum().backward()


def test_labels_that_change_before_the_backward_pass_are_checked_again():
    states, labels = learned(2, 8), np.array([0, 9])
    output, _ = fused.label_log_probs(states, floats(10, 8), floats(10), paddle.from_dlpack(labels))
    labels[1] = 10
    with refusal("log_probs backward", "labels: 10 is outside 0 to 9"):
        output.sum().backward()
