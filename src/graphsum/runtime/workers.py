"""The workers of one run, under fleet. A lone process is a group of one."""

import json
import os
from collections.abc import Sequence

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.distributed import fleet
from paddle.distributed.fleet.utils.hybrid_parallel_util import fused_allreduce_gradients

from graphsum.runtime.processes import is_supervised


class ProcessGroup:
    def __init__(self) -> None:
        self.world_size = int(os.environ.get("PADDLE_TRAINERS_NUM", "1"))
        self.rank = int(os.environ.get("PADDLE_TRAINER_ID", "0"))
        self.on_gpu = paddle.get_device() != "cpu"
        if self.world_size > 1 and not paddle.distributed.is_initialized():
            os.environ["PADDLE_DISTRI_BACKEND"] = "nccl" if self.on_gpu else "gloo"
            if is_supervised():
                self._join_supervisors_store()
            fleet.init(is_collective=True)

    def _join_supervisors_store(self) -> None:
        """Paddle makes its store once, and in rank 0 would serve it on every network interface."""
        os.environ["PADDLE_TRAINER_ID"] = "1"
        try:
            paddle.base.core.create_or_get_global_tcp_store()
        finally:
            os.environ["PADDLE_TRAINER_ID"] = str(self.rank)

    @property
    def is_main(self) -> bool:
        """Only the first worker prints and writes."""
        return self.rank == 0

    def distribute(self, network: nn.Layer) -> nn.Layer:
        """Give every worker the first one's weights. Call it after `to_static`."""
        if self.world_size == 1:
            return network
        distributed = fleet.distributed_model(network)
        # Not during `backward`, where one worker that ran out of memory would strand the others.
        distributed.grad_need_sync = False
        return distributed

    def average_gradients(self, parameters: list[Tensor]) -> None:
        """A worker without a batch needs gradients of zero: absent ones would be left out."""
        if self.world_size > 1:
            fused_allreduce_gradients(parameters, None)

    def all_sum(self, values: Sequence[float | Tensor]) -> list[float]:
        """Add up over the workers, who all wait here."""
        total = paddle.stack([v if isinstance(v, Tensor) else paddle.full([], v) for v in values])
        if self.world_size > 1:
            paddle.distributed.all_reduce(total)
        return list(map(float, total.numpy()))

    def all_gather(self, texts: list[str]) -> list[list[str]]:
        """The texts of each worker, by rank. They all wait here."""
        if self.world_size == 1:
            return [texts]
        own = json.dumps(texts).encode()
        width = int(self.all_sum([len(own)])[0])  # the tensors must be of one size
        parts: list[Tensor] = []
        padded = np.frombuffer(own.ljust(width), np.uint8)
        paddle.distributed.all_gather(parts, paddle.to_tensor(padded))
        return [json.loads(part.numpy().tobytes()) for part in parts]

    def barrier(self) -> None:
        self.all_sum([0])
