"""The global attention and central positions of a finished summary, at no cost to decoding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import paddle
from paddle import Tensor

from graphsum.data.batching import Array
from graphsum.data.example import Example
from graphsum.models.contract import SummaryModel
from graphsum.models.graphsum.decoder import GraphGuide, GraphMemory


class Trace(NamedTuple):
    """Of the last decoder layer, as it predicts each id."""

    attention: Array  # [ids, paragraphs]: β of equation 5, the mean of the heads
    centres: Array  # [ids, heads]: s of equation 4; no heads without graph_decoder


class _Recorder:
    """Stands in for a layer's `GraphMemory`."""

    trace: Trace

    def __init__(self, memory: GraphMemory) -> None:
        self._memory = memory

    def attend(self, query: Tensor, guide: GraphGuide | None, rate: float) -> tuple[Tensor, Tensor]:
        context, beta = self._memory.attend(query, guide, rate)
        centres = np.zeros((query.shape[1], 0), np.float32)
        if guide:
            centres = guide.position(self._memory.head_queries(query)).numpy()[0, :, :, 0].T
        self.trace = Trace(beta.numpy()[0].mean(axis=0), centres)
        return context, beta


def trace(model: SummaryModel, example: Example, ids: Sequence[int]) -> Trace | None:
    """Feed `ids` to a model that reads a graph. None if its gates are closed."""
    before = [] if model.decoder_start_id is None else [model.decoder_start_id]
    inputs = paddle.to_tensor([[*before, model.tokenizer.start_id, *ids[:-1]]], "int64")
    source = model.read([example]).map(paddle.to_tensor)
    with paddle.no_grad():
        *memories, last = model.decoder.build_memory(model.encoder(source, model.words), source)
        if last.paragraphs is None:
            return None
        recorder = _Recorder(last.paragraphs)
        memories.append(last._replace(paragraphs=recorder))
        model.decoder(model.words(inputs), paddle.arange(inputs.shape[1]), memories)
    return Trace(*(rows[len(before) :] for rows in recorder.trace))
