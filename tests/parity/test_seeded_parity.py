"""Against what the 2020 release computed at the paper's size, from weights that a seed gives.

seeded.json holds random ids and graphs, with the release's losses and searches (PaddlePaddle 1.8.5,
CPU, float32). It needs no data and no download.
"""

import json
import zlib
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import paddle
import pytest

from graphsum.checkpoints.release_names import release_name
from graphsum.data import Example
from graphsum.data.batching import batch_targets
from graphsum.inference.generator import SummaryGenerator
from graphsum.models.weights import blank_model
from graphsum.recipes.presets import resolve
from graphsum.recipes.settings import Settings

RECORDS = {x["preset"]: x for x in json.loads(Path(__file__).with_name("seeded.json").read_bytes())}
VOCABULARY = SimpleNamespace(size=32_000, start_id=4, end_id=5, pad_id=6, break_id=8)


@cache
def seeded_tensor(name, shape):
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


@pytest.mark.usefixtures("each_kernel_form")
@pytest.mark.parametrize("preset", RECORDS)
def test_losses_ids_and_scores_are_the_releases(preset):
    recorded = RECORDS[preset]["examples"]
    settings = resolve(Settings, {"config": preset, **RECORDS[preset]["settings"]})
    model = blank_model(settings.model, VOCABULARY)
    model.eval()
    for name, parameter in model.named_parameters():
        parameter.set_value(seeded_tensor(release_name(name), tuple(parameter.shape)))
    examples = [
        Example(
            "", list(map(np.array, x["src"])), {"similarity": np.array(x["sim_graph"])}, x["tgt"]
        )
        for x in recorded
    ]
    for example, wanted in zip(examples, recorded, strict=True):
        parts = model.read([example]), batch_targets([example], settings)
        source, target = (part.map(paddle.to_tensor) for part in parts)
        with paddle.no_grad():
            loss = float(model.loss(source, target) / target.weights.sum())
        assert loss == pytest.approx(wanted["loss"], abs=1e-3)
    found = SummaryGenerator(model, VOCABULARY, settings)(examples)
    assert [best.ids for best in found] == [x["ids"] for x in recorded]
    assert [best.score for best in found] == pytest.approx([x["score"] for x in recorded], abs=1e-3)
