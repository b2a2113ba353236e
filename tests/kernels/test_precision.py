"""The choices made for half precision. A CPU stands in, so the GPU's own kernels do not run."""

import numpy as np
import paddle
import pytest
from paddle.static import InputSpec

from graphsum.kernels import portable, precision
from graphsum.models.layers import Attention, TransformerConfig
from graphsum.models.start import start_paddle
from graphsum.settings.job import Settings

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


def test_query_key_and_value_share_one_cast(monkeypatch):
    monkeypatch.setenv("GRAPHSUM_KERNELS", "portable")
    start_paddle(use_cuda=False, threads=1)
    layer, read = Attention(TransformerConfig.of(Settings(hidden_size=16).model)), []
    monkeypatch.setattr(paddle.nn.functional, "linear", lambda states, *_: read.append(states))
    monkeypatch.setattr(paddle.amp, "is_autocast_enabled", lambda: True)
    layer.project(paddle.ones([1, 2, 16]))
    assert [(x.dtype, x is read[0]) for x in read] == [(paddle.float16, True)] * 3
