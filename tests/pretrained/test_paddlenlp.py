"""XLNet and ERNIE with tiny random weights. scripts/check_paddlenlp.sh installs what they need."""

import shutil
from importlib.util import find_spec

import numpy as np
import paddle
import pytest

from graphsum.checkpoints.pretrained import load_pretrained, with_encoder_config
from graphsum.data import Example
from graphsum.models.weights import build_model
from graphsum.settings.job import Settings
from graphsum.text import load_tokenizer

pytestmark = pytest.mark.skipif(not find_spec("paddlenlp"), reason="needs the paddlenlp extra")

SIZES = {
    "XLNet": {"d_model": 12, "n_head": 3, "d_head": 4, "d_inner": 20, "n_layer": 2},
    "Ernie": {
        "hidden_size": 12,
        "num_attention_heads": 3,
        "intermediate_size": 20,
        "num_hidden_layers": 2,
    },
}


@pytest.fixture(params=SIZES)
def original(request, saved_model, tmp_path):
    """A model that paddlenlp made, and saved in `tmp_path`."""
    from paddlenlp import transformers

    config = getattr(transformers, f"{request.param}Config")(vocab_size=400, **SIZES[request.param])
    model = getattr(transformers, f"{request.param}Model")(config)
    model.eval()
    model.save_pretrained(str(tmp_path))
    shutil.copy(saved_model("bart") / "tokenizer.json", tmp_path)
    return model


@paddle.no_grad()
def test_a_padded_batch_gives_the_states_of_each_paragraph_alone(original, tmp_path):
    settings = with_encoder_config(Settings(encoder=tmp_path, hidden_size=16, dec_graph_layers=1))
    model = build_model(settings.model, load_tokenizer(tmp_path / "tokenizer.json"))
    load_pretrained(model, settings)
    model.eval()
    examples = [
        Example("", [np.arange(9, 9 + n) for n in sizes], {"similarity": np.eye(len(sizes))})
        for sizes in ([5, 2], [3])
    ]
    states = model.encoder.pretrained(model.read(examples).map(paddle.to_tensor))
    alone = (paddle.to_tensor([[0, *range(9, 9 + n), 2]]) for n in (5, 2, 3))
    wanted = [
        original(ids, attention_mask=paddle.ones(ids.shape), return_dict=True).last_hidden_state[0]
        for ids in alone
    ]
    np.testing.assert_allclose(states.numpy(), paddle.concat(wanted).numpy(), atol=1e-4)


@pytest.mark.usefixtures("original")
def test_it_trains_and_decodes(cli, fine_tuning, metrics, tmp_path):
    run = tmp_path / "run"
    flags = fine_tuning("roberta", run, encoder=tmp_path, max_steps=12, frozen_layers=1)
    result = cli("train", *flags, "--do_test", "true", "--decode_path", tmp_path / "results")
    assert "rouge1" in result.stdout, result.stderr
    assert metrics(run)[-1]["loss"] < metrics(run)[0]["loss"]
