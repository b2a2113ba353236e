"""Computing in 16 bits: half precision on a GPU, and compact keys and values on the CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import paddle
import paddle.nn.functional as F
from paddle import Tensor

PADDLE_3 = int(paddle.version.major) >= 3
FLASH_CAPABILITIES = range(8, 13)  # from the A100 on, as far as Paddle's kernel goes
FLASH_HEAD_WIDTHS = range(8, 129, 8)

_compact = ContextVar("compact", default=False)


def cast_once(states: Tensor) -> Tensor:
    """For the input of several linear maps. Autocast would make, and keep, a copy for each."""
    if PADDLE_3 and paddle.amp.is_autocast_enabled():
        return states.astype(paddle.amp.get_autocast_dtype())
    return states


def flash_attention_serves(query: Tensor, heads: int) -> bool:
    """Elsewhere Paddle would fall back on other kernels, each with limits of its own."""
    is_half = query.dtype in (paddle.float16, paddle.bfloat16)
    return is_half and query.shape[-1] // heads in FLASH_HEAD_WIDTHS and _card_has_flash()


def causal_flash_attention(
    query: Tensor, key: Tensor, value: Tensor, heads: int, rate: float
) -> Tensor:
    """Over [batch, length, width], without storing the weights."""
    width = query.shape[-1]
    query, key, value = (x.reshape([0, 0, heads, width // heads]) for x in (query, key, value))
    context = F.scaled_dot_product_attention(query, key, value, dropout_p=rate, is_causal=True)
    return context.reshape([0, 0, width])


def _card_has_flash() -> bool:
    on_gpu = PADDLE_3 and paddle.get_device().startswith("gpu")
    return on_gpu and paddle.device.cuda.get_device_capability()[0] in FLASH_CAPABILITIES


@contextmanager
def compact_memory(wanted: bool) -> Iterator[None]:
    """Keep in 16 bits the fused memories and caches that this thread makes meanwhile."""
    token = _compact.set(wanted)
    try:
        yield
    finally:
        _compact.reset(token)


def is_compact() -> bool:
    return _compact.get()
