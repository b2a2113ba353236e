"""Real checkpoints on our layers, against what scripts/record_transformers.py recorded.

The two smallest are always run, and GRAPHSUM_ALL_MODELS=1 adds the others (3 GB).
"""

import json
import os
from pathlib import Path

import numpy as np
import paddle
import pytest

from graphsum.checkpoints.pretrained import load_pretrained, with_encoder_config
from graphsum.data import Example
from graphsum.models.start import start_paddle
from graphsum.models.weights import blank_model
from graphsum.runtime.errors import UserError
from graphsum.settings.job import Settings
from graphsum.text.loading import chosen_vocabulary, load_tokenizer

pytestmark = pytest.mark.slow

RECORDS = json.loads(Path(__file__).with_name("transformers.json").read_bytes())
SMALLEST = ["distilbert/distilroberta-base", "facebook/bart-base"]


def assert_matches(rows, recorded):
    columns = len(recorded[0])
    sampled = rows[:, :: rows.shape[1] // columns][:, :columns]
    np.testing.assert_allclose(sampled, recorded, rtol=0, atol=1e-4)


@pytest.mark.parametrize("name", RECORDS if os.environ.get("GRAPHSUM_ALL_MODELS") else SMALLEST)
@paddle.no_grad()
def test_ids_states_and_logits_are_those_of_transformers(name, missing):
    record, is_bart = RECORDS[name], "bart" in name
    start_paddle(use_cuda=False)
    try:
        settings = Settings(encoder=name, model_name="graphsum-bart" if is_bart else "graphsum")
        settings = with_encoder_config(settings)
    except UserError as error:
        missing(str(error))
    tokenizer = load_tokenizer(chosen_vocabulary(None, name))
    model = blank_model(settings.model, tokenizer)
    pretrained = model.pretrained_parameters()
    for key, parameter in model.named_parameters():  # so that only the gates hold the graph back
        if not (key in pretrained or key.endswith("gate")):
            parameter.set_value(paddle.rand(parameter.shape) - 0.5)
    load_pretrained(model, settings)
    model.prepare_for_decoding()
    paragraphs = [np.array(tokenizer.encode(text)) for text in record["paragraphs"]]
    source = model.read([Example("", paragraphs, {"similarity": np.eye(2, dtype="f")})])
    assert source.tokens.tolist() == record["ids"]

    source = source.map(paddle.to_tensor)
    if not is_bart:
        assert_matches(model.encoder.pretrained(source).numpy(), record["states"])
        return
    assert_matches(model.encoder(source, model.words).tokens.numpy(), record["states"])
    decoding, logits = model.encode(source), []
    for token in tokenizer.encode_summary(record["summary"])[:-1]:
        logits.append(decoding.step(paddle.to_tensor([[token]])).logits.numpy()[0, 0])
        decoding.reorder(paddle.to_tensor([0]), None)
    assert_matches(np.array(logits), record["logits"])
