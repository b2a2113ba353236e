"""Against outputs recorded from the 2020 release, with the tolerances given beside them."""

import json

import numpy as np
import paddle
import pytest
import safetensors.numpy

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.loading import load_model
from graphsum.checkpoints.release_names import release_name
from graphsum.data import open_dataset
from graphsum.data.batching import batch_sources, batch_targets
from graphsum.models.weights import build_model, weight_shapes
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve
from graphsum.text import load_tokenizer

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("each_kernel_form")]


@pytest.fixture(scope="module")
def tokenizer(shared):
    return load_tokenizer(shared / "data/spm9998_3.model")


@pytest.fixture(scope="module")
def examples(shared):
    return list(open_dataset(shared / "data/release-shards/test"))


def load(shared, tokenizer, **flags):
    checkpoint = open_checkpoint(shared / "parity/step_400")
    settings = resolve(Settings, flags, checkpoint.settings)
    return load_model(checkpoint, settings.model, tokenizer), settings


def tensors(examples, settings):
    source, target = batch_sources(examples, settings), batch_targets(examples, settings)
    return source.map(paddle.to_tensor), target.map(paddle.to_tensor)


def release_flags(shared):
    return [
        *("--init_checkpoint", shared / "parity/step_400"),
        *("--config_path", shared / "parity/graphsum_config.json"),
        *("--vocab_path", shared / "data/spm9998_3.model", "--threads", 1),
    ]


@pytest.mark.parametrize("batch", [[0], [8], [1, 2, 3], [9, 4, 5, 6, 7]])
def test_forward_values_match_alone_and_in_a_batch(shared, tokenizer, examples, batch):
    recorded = np.load(shared / "parity/forward.npz")
    model, settings = load(shared, tokenizer)
    source, target = tensors([examples[i] for i in batch], settings)
    with paddle.no_grad():
        encoded = model.encoder(source, model.words)
        at_label = model.log_probs(source, target)[0].numpy()
        loss = float(model.loss(source, target))
    losses = []
    for row, index in enumerate(batch):
        want = {
            name.partition("/")[2]: recorded[name] for name in recorded if name[0] == str(index)
        }
        first = source.grid.numpy()[row, 0, : int(source.lengths[row, 0])]
        paragraphs = encoded.paragraphs.numpy()[row, : len(examples[index].paragraphs)]
        labels = int(target.weights[row].sum())
        close = {"atol": 1e-4, "rtol": 0}
        np.testing.assert_allclose(paragraphs, want["paragraph_states"], **close)
        np.testing.assert_allclose(
            encoded.tokens.numpy()[first], want["first_paragraph_token_states"], **close
        )
        np.testing.assert_allclose(at_label[row, :labels], want["label_log_probs"], **close)
        losses += [float(want["loss"])] * labels
    assert loss / len(losses) == pytest.approx(np.mean(losses), abs=1e-3)


@pytest.mark.parametrize("case", range(3))
def test_infer_gives_the_recorded_tokens(shared, cli, tmp_path, case):
    recorded = json.loads((shared / "parity/beam.json").read_text())[case]
    flags = [word for name, value in recorded["settings"].items() for word in (f"--{name}", value)]
    test_set = shared / "data/release-shards" / recorded["split"]
    result = cli(
        "infer", *release_flags(shared), *flags, "--test_set", test_set, "--decode_path", tmp_path
    )
    assert result.returncode == 0, result.stderr
    rows = [json.loads(x) for x in (tmp_path / "test_final_preds.jsonl").read_text().splitlines()]
    want = recorded["outputs"]
    assert [row["ids"] for row in rows] == [output["ids"] for output in want]
    assert [row["score"] for row in rows] == pytest.approx([o["score"] for o in want], abs=1e-3)
    lines = (tmp_path / "test_final_preds.candidate").read_text().splitlines()
    assert lines == [output["text"] for output in want]


def test_gradients_match(shared, tokenizer, examples):
    recorded = np.load(shared / "parity/training.npz")
    model, settings = load(shared, tokenizer, max_tgt_len=120)
    source, target = tensors(examples[:3], settings)
    (model.loss(source, target) / target.weights.sum()).backward()
    for name, parameter in model.named_parameters():
        want = recorded[f"grad/{release_name(name)}"]
        got = parameter.grad.numpy()[: len(want)]
        np.testing.assert_allclose(got, want, atol=3e-4, rtol=0, err_msg=name)


def test_training_goes_on_with_the_releases_adam_state(shared, cli, tmp_path):
    recorded = np.load(shared / "parity/training.npz")
    result = cli(
        *("train", "--config", "multinews", *release_flags(shared), "--checkpoints", tmp_path),
        *("--train_set", shared / "data/release-shards/test", "--shuffle", "false"),
        *("--batch_size", 3, "--in_tokens", "False", "--max_tgt_len", 120, "--max_steps", 403),
        *("--learning_rate", 0.6, "--warmup_steps", 100, "--skip_steps", 1),
        *("--hidden_dropout_prob", 0, "--attention_probs_dropout_prob", 0),
    )
    assert result.returncode == 0, result.stderr
    lines = [json.loads(line) for line in (tmp_path / "metrics.jsonl").read_text().splitlines()]
    assert [line["step"] for line in lines] == [401, 402, 403]
    assert [line["loss"] for line in lines] == pytest.approx(recorded["loss"], abs=2e-3)
    assert [line["learning_rate"] for line in lines] == pytest.approx(recorded["learning_rate"])
    weights = safetensors.numpy.load_file(tmp_path / "step_403/model.safetensors")
    weights = {release_name(name): tensor for name, tensor in weights.items()}
    after = [name for name in recorded if name.startswith("after/")]
    assert len(after) > 150
    # The true gradient of a key's bias is zero, and Adam amplifies its rounding noise.
    for name in (name for name in after if not name.endswith("_key_fc.b_0")):
        got = weights[name.removeprefix("after/")][: len(recorded[name])]
        np.testing.assert_allclose(got, recorded[name], atol=1e-3, rtol=0, err_msg=name)


def test_multinews_preset_has_the_published_tensors(shared, tokenizer):
    model = build_model(resolve(Settings, {"config": "multinews"}).model, tokenizer)
    published = (shared / "parity/published_parameter_names.txt").read_text().split()
    assert len(published) == 459
    assert sorted(map(release_name, weight_shapes(model))) == sorted(published)


def test_fresh_position_tables_are_the_releases(shared, tokenizer):
    loaded, settings = load(shared, tokenizer)
    fresh = dict(build_model(settings.model, tokenizer).named_buffers())
    assert len(fresh) == 3
    for name, table in loaded.named_buffers():
        np.testing.assert_allclose(fresh[name].numpy(), table.numpy(), atol=1e-4)
