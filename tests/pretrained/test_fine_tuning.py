import json
import shutil

import numpy as np
import pytest
import safetensors.numpy

import graphsum
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve
from graphsum.training.schedules import learning_rates

pytestmark = pytest.mark.slow

kinds = pytest.mark.parametrize("kind", ["roberta", "bart"])


def weights(folder):
    return safetensors.numpy.load_file(folder / "model.safetensors")


@kinds
def test_a_run_resumes_exactly_and_needs_the_pretrained_files_only_once(
    cli, kind, fine_tuning, saved_model, tmp_path
):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    own = {"encoder": shutil.copytree(saved_model(kind), tmp_path / "model"), "save_steps": 2}
    assert cli("train", *fine_tuning(kind, whole, **own)).returncode == 0
    shutil.copytree(whole / "step_2", broken / "step_2")
    shutil.rmtree(own["encoder"])
    assert "resuming" in cli("train", *fine_tuning(kind, broken, **own)).stderr
    for name in ("model.safetensors", "optimizer.safetensors"):
        assert (whole / "step_4" / name).read_bytes() == (broken / "step_4" / name).read_bytes()

    output = tmp_path / "results"
    assert "rouge1" in cli("infer", "--init_checkpoint", broken, "--decode_path", output).stdout
    summary = graphsum.Summarizer.load(broken, min_out_len=8).summarize(["The river rose."])
    assert (summary.problem, summary.documents[0].words_read) == ("", 3)


@pytest.mark.parametrize("closed", [False, True])
def test_barts_global_attention_is_shown_unless_its_gates_are_closed(
    cli, closed, fine_tuning, tmp_path
):
    cli("train", *fine_tuning("bart", tmp_path, max_steps=1, close_gates=closed))
    summarizer = graphsum.Summarizer.load(tmp_path)
    cluster = graphsum.Cluster("", ("The river rose.", "Police closed the road."))
    summary = graphsum.Summarizer.load("lead").summarize(cluster.documents)  # its own may be empty
    focus = summarizer.focus(cluster, summary)
    assert (focus is None) == closed
    if focus:
        assert focus.attention.sum(axis=1) == pytest.approx([1, 1])


@kinds
def test_recomputing_changes_no_update(cli, kind, fine_tuning, tmp_path):
    still = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "eps": 1e-3}
    for recompute in (True, False):
        flags = fine_tuning(kind, tmp_path / str(recompute), recompute=recompute, **still)
        assert cli("train", *flags).returncode == 0
    first, second = weights(tmp_path / "True/step_4"), weights(tmp_path / "False/step_4")
    for name in first:
        np.testing.assert_allclose(first[name], second[name], atol=1e-4, err_msg=name)


def test_inspect_counts_the_encoders_ids(cli, newsroom, saved_model):
    result = cli("inspect", newsroom / "dev.jsonl", "--encoder", saved_model("bart"), "--json")
    assert json.loads(result.stdout)["sizes"]["source ids read"]["min"] > 0


def test_gradients_reach_every_gate(cli, fine_tuning, tmp_path):
    cli("train", *fine_tuning("bart", tmp_path, max_steps=1))
    gates = [gate for name, gate in weights(tmp_path / "step_1").items() if name.endswith("gate")]
    assert len(gates) == 2 + 1 + 2 * 2
    assert all(gate.all() for gate in gates)


def test_each_group_has_its_own_rate_and_frozen_layers_have_none(
    cli, fine_tuning, saved_model, tmp_path
):
    rates = {"learning_rate": 0.01, "pretrained_learning_rate": 0.001, "weight_decay": 0}
    cli("train", *fine_tuning("bart", tmp_path, max_steps=1, frozen_layers=3, **rates))
    before, after = weights(saved_model("bart")), weights(tmp_path / "step_1")
    moved = [  # Adam's first step is its rate
        np.abs(after[ours] - before.get(theirs, 0)).max()
        for ours, theirs in {
            "words.weight": "shared.weight",
            "decoder.layers.0.feed_forward.expand.bias": "decoder.layers.0.fc1.bias",
            "decoder.layers.1.feed_forward.expand.bias": "decoder.layers.1.fc1.bias",
            "decoder.layers.1.graph.global_gate": None,
        }.items()
    ]
    assert moved == pytest.approx([0, 0, 0.001, 0.01], rel=0.01)


def test_the_presets_have_the_papers_two_schedules():
    settings = resolve(Settings, {"config": "roberta-topic"})
    for step in (100, 15_000, 90_000):
        assert learning_rates(settings, step, 500_000) == pytest.approx(
            {
                "main": 0.2 * min(step**-0.5, step * 10_000**-1.5),
                "pretrained": 0.002 * min(step**-0.5, step * 20_000**-1.5),
            }
        )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda own: own.pop("decoder.layers.1.fc2.bias"), "lacks the tensor decoder.layers.1.fc2"),
        (lambda own: own.update({"encoder.extra": np.ones(1)}), "has a tensor encoder.extra"),
        (lambda own: own.update({"shared.weight": np.ones((3, 2))}), "shape [3, 2]"),
    ],
)
def test_a_wrong_tensor_is_an_error(cli, fine_tuning, saved_model, tmp_path, change, message):
    folder = shutil.copytree(saved_model("bart"), tmp_path / "model")
    tensors = weights(folder)
    change(tensors)
    safetensors.numpy.save_file(tensors, folder / "model.safetensors")
    result = cli("train", *fine_tuning("bart", tmp_path / "run", encoder=folder))
    assert result.returncode == 2
    assert message in result.stderr


def test_what_does_not_fit_the_model_is_refused(
    refused, fine_tuning, saved_model, newsroom, tmp_path
):
    def train(**changes):
        return refused("train", *fine_tuning("roberta", tmp_path / "run", **changes))

    assert "another tokenizer" in train(train_set=newsroom / "train")
    assert "its own tokenizer" in train(vocab_path=newsroom / "vocab.model")
    assert "give --model_name graphsum-bart" in train(encoder=saved_model("bart"))
    assert "choose a BART" in train(model_name="graphsum-bart")
    assert "max_para_len can be at most 44" in train(max_para_len=45)
    assert "has no config.json" in train(encoder=tmp_path)
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    assert "gpt2, which is not supported" in train(encoder=tmp_path)
