"""The choices made for half precision. A CPU stands in, so the GPU's own kernels do not run."""

import numpy as np
import paddle
import pytest
from paddle.static import InputSpec

from graphsum.kernels import portable, precision

pytestmark = pytest.mark.skipif(not precision.PADDLE_3, reason="needs PaddlePaddle 3")


@pytest.mark.parametrize(
    ("capability", "dtype", "head_width", "serves"),
    [
        ((8, 0), "float16", 32, True),
        ((9, 0), "bfloat16", 64, True),
        ((7, 0), "float16", 32, False),  # a V100
        ((8, 0), "float32", 32, False),
        ((8, 0), "float16", 12, False),
    ],
)
def test_where_flash_attention_serves(monkeypatch, capability, dtype, head_width, serves):
    query = paddle.zeros([1, 1, 2 * head_width]).astype(dtype)
    monkeypatch.setattr(paddle, "get_device", lambda: "gpu:0")
    monkeypatch.setattr(paddle.device.cuda, "get_device_capability", lambda: capability)
    assert precision.flash_attention_serves(query, 2) == serves


@pytest.mark.parametrize("static", [False, True])
def test_paddles_attention_is_called_so_that_it_gives_ours(monkeypatch, static):
    arrays = np.random.default_rng(0).standard_normal((3, 2, 5, 16), np.float32)

    def attend(query, key, value):
        return portable.attention(query, key, value, 2, None, 0.0)

    def with_gradients(function):
        inputs = [paddle.to_tensor(array, stop_gradient=False) for array in arrays]
        output = function(*inputs)
        output.square().sum().backward()
        return [output.numpy(), *(tensor.grad.numpy() for tensor in inputs)]

    wanted = with_gradients(attend)
    monkeypatch.setattr(precision, "flash_attention_serves", lambda *_: True)
    monkeypatch.delattr(portable, "head_scores")  # so that our own form cannot run
    if static:
        specs = [InputSpec([None, None, 16])] * 3
        attend = paddle.jit.to_static(attend, specs, backend=None, full_graph=True)
    np.testing.assert_allclose(with_gradients(attend), wanted, atol=1e-5)
