"""Against what the 2020 release computed at the paper's size, from weights that a seed gives.

seeded.json holds random ids and graphs, with the release's losses and searches (PaddlePaddle 1.8.5,
CPU, float32). It needs no data and no download.
"""

import json
import zlib
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import paddle

from graphsum.checkpoints.release_names import release_name
from graphsum.data import Example
from graphsum.data.batching import Array, batch_targets
from graphsum.inference.generator import SummaryGenerator
from graphsum.models.contract import SummaryModel
from graphsum.models.weights import blank_model
from graphsum.runtime.errors import GraphSumError
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve
from graphsum.text.tokenizer import Tokenizer, WordRole

TOLERANCE = 1e-3
RELEASE_SIZE = 32_000


def bare_vocabulary(size: int = RELEASE_SIZE) -> Tokenizer:
    """With the release's special ids. Every other id is a word, and none has a text."""
    ids = {"start_id": 4, "end_id": 5, "pad_id": 6, "break_id": 8}
    roles = [WordRole.STARTS] * size
    return cast(Tokenizer, SimpleNamespace(size=size, word_roles=lambda: roles, **ids))


@cache
def records() -> dict[str, Any]:
    listed = json.loads(Path(__file__).with_name("seeded.json").read_bytes())
    return {record["preset"]: record for record in listed}


def seeded_tensor(name: str, shape: tuple[int, ...]) -> Array:
    noise = np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape)
    if name == "word_embedding":
        values = 0.04 * noise
    elif name == "graph_decoder_post_layer_norm_scale":
        values = 6 * np.sign(noise)
    elif name.endswith("_scale"):
        values = 1 + 0.1 * noise
    else:
        values = 1.5 * noise / shape[0] ** 0.5 if len(shape) == 2 else 0.05 * noise
    return values.astype(np.float32)


def check(preset: str) -> str:
    """Says how close this device came, or raises if that is not close enough."""
    record, vocabulary = records()[preset], bare_vocabulary()
    settings = resolve(Settings, {"config": preset, **record["settings"]})
    recorded = record["examples"]
    model = blank_model(settings.model, vocabulary)
    model.eval()
    for name, parameter in model.named_parameters():
        parameter.set_value(seeded_tensor(release_name(name), tuple(parameter.shape)))
    examples = [
        Example(
            "", list(map(np.array, x["src"])), {"similarity": np.array(x["sim_graph"])}, x["tgt"]
        )
        for x in recorded
    ]
    losses = [_token_loss(model, example) for example in examples]
    found = SummaryGenerator(model, vocabulary, settings)(examples)

    same = sum(best.ids == x["ids"] for best, x in zip(found, recorded, strict=True))
    loss_gap = np.abs(np.subtract(losses, [x["loss"] for x in recorded])).max()
    score_gap = np.abs(np.subtract([b.score for b in found], [x["score"] for x in recorded])).max()
    detail = (
        f"{same} of {len(found)} searches give the release's ids; losses differ by {loss_gap:.1e} "
        f"and scores by {score_gap:.1e} (limit {TOLERANCE:g})"
    )
    if not (same == len(found) and loss_gap <= TOLERANCE and score_gap <= TOLERANCE):
        raise GraphSumError(detail)
    return detail


@paddle.no_grad()
def _token_loss(model: SummaryModel, example: Example) -> float:
    source = model.read([example]).map(paddle.to_tensor)
    target = batch_targets([example], model.settings).map(paddle.to_tensor)
    return float(model.loss(source, target) / target.weights.sum())
