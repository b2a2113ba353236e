"""How much of a preset this device takes, and how fast: random weights, the largest clusters."""

import os
import time
from collections.abc import Callable
from typing import cast

import numpy as np
import paddle

from graphsum.checkpoints.pretrained import with_encoder_config
from graphsum.commands.doctor.parity import bare_vocabulary
from graphsum.data import Dataset
from graphsum.data.splits import Split
from graphsum.inference.generator import SummaryGenerator
from graphsum.inference.job import decoding_salience
from graphsum.models.contract import SummaryModel
from graphsum.models.passes import largest_example
from graphsum.models.start import start_worker
from graphsum.models.weights import build_model
from graphsum.runtime.memory import GIB
from graphsum.settings.job import Settings
from graphsum.training.budget import ZERO_RATES
from graphsum.training.updater import Updater


def training(settings: Settings) -> str:
    on_gpu = paddle.get_device() != "cpu"
    if not (on_gpu or settings.device_memory):
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        settings = settings.model_copy(update={"device_memory": memory / GIB})
    updater = idle_updater(settings.model_copy(update={"max_pass_tokens": None}))
    fitting = updater.passes.max_examples
    timed = int(min(fitting, 256)) if on_gpu else 1
    seconds = _seconds(lambda: updater([np.zeros(timed, int)], 1, ZERO_RATES), warm_up=on_gpu)
    return (
        f"a pass holds {updater.passes.max_examples:,} of the largest clusters; "
        f"{timed / seconds:.3g} of them a second in {updater.dtype}, {timed} to an update"
    )


def decoding(settings: Settings) -> str:
    on_gpu = paddle.get_device() != "cpu"
    model = _random_model(settings)
    settings = settings.model_copy(update={"min_out_len": settings.max_out_len})
    generator = SummaryGenerator(model, model.tokenizer, settings, decoding_salience(settings))
    batch = [largest_example(settings, model.tokenizer)] * (generator.batch_size if on_gpu else 2)
    seconds = _seconds(lambda: generator(batch), warm_up=on_gpu)
    return (
        f"{len(batch) / seconds:.3g} summaries a second of {settings.max_out_len} ids, "
        f"beam {settings.beam_size}, {len(batch)} of the largest clusters at once"
    )


def idle_updater(settings: Settings) -> Updater:
    """Its only example is the largest, and its passes are sized to the memory."""
    model = _random_model(settings)
    example = largest_example(settings, model.tokenizer)
    split = Split(cast(Dataset, [example]), np.arange(1), np.array([len(example.target)]))
    return Updater(model, split, settings, start_worker(settings))


def _random_model(settings: Settings) -> SummaryModel:
    chosen = (with_encoder_config(settings) if settings.encoder else settings).model
    pretrained = chosen.pretrained()
    return build_model(
        chosen, bare_vocabulary(pretrained.vocab_size) if pretrained else bare_vocabulary()
    )


def _seconds(work: Callable[[], object], warm_up: bool) -> float:
    """The work must end by reading a result, which waits for the device."""
    if warm_up:
        work()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
