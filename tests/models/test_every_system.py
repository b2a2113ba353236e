"""Each system, through the commands that users run."""

import shutil
from dataclasses import replace

import paddle
import pytest

import graphsum
from graphsum.checkpoints.loading import load_model
from graphsum.data.batching import batch_targets
from graphsum.inference import InferenceJob
from graphsum.settings import systems

pytestmark = pytest.mark.slow

# The pretrained one and the selector have tests of their own.
SYSTEMS = {
    "graphsum": {},
    "flat": {},
    "hierarchical": {},
    "dmca": {"dec_graph_layers": 2, "max_src_len": 24, "block_size": 16},
    "pointer": {"optimizer": "adagrad", "learning_rate": 0.5, "max_src_len": 40},
    "himap": {"max_src_len": 40},
    "tan": {
        "optimizer": "adamax",
        "learning_rate": 0.03,
        "sentence_beam_size": 2,
        "bigram_reward": 5,
    },
}
STEPS = 90


@pytest.fixture(params=SYSTEMS)
def flags(request, tiny):
    own = {"model_name": request.param, "hidden_size": 32, "embedding_size": 16}
    own |= {"initializer_range": 0.1, "batch_size": 11, **SYSTEMS[request.param]}
    return lambda folder, **changes: tiny(folder, **own | changes)


def test_none_is_left_out():
    assert {*SYSTEMS, "graphsum-bart", "graphsum-selector"} == set(systems.SYSTEMS)


def test_it_learns_from_its_source_resumes_exactly_and_summarizes(
    cli, flags, newsroom, metrics, tmp_path
):
    run, resumed, last = tmp_path / "run", tmp_path / "resumed", f"step_{STEPS}"
    own = {"max_steps": STEPS, "save_steps": STEPS - 3, "test_set": newsroom / "train"}
    assert cli("train", *flags(run, **own)).returncode == 0
    assert metrics(run)[-1]["loss"] < 0.7 * metrics(run)[0]["loss"]

    job = InferenceJob.from_flags({"init_checkpoint": run})
    model, examples = (
        load_model(job.checkpoint, job.settings.model, job.tokenizer),
        list(job.dataset),
    )
    swapped = [replace(a, target=b.target) for a, b in zip(examples[::-1], examples, strict=True)]

    def loss(batch):
        parts = model.read(batch), batch_targets(batch, job.settings)
        return float(model.loss(*(part.map(paddle.to_tensor) for part in parts)))

    assert loss(swapped) > 1.02 * loss(examples)

    shutil.copytree(run / f"step_{STEPS - 3}", resumed / f"step_{STEPS - 3}")
    cli("train", *flags(resumed, **own))
    for name in ("model.safetensors", "optimizer.safetensors"):
        assert (resumed / last / name).read_bytes() == (run / last / name).read_bytes()

    result = cli(
        "infer",
        "--init_checkpoint",
        run,
        "--test_set",
        newsroom / "test",
        "--decode_path",
        tmp_path / "out",
    )
    assert "rouge1" in result.stdout, result.stderr
    documents = next(graphsum.read_corpus(newsroom / "dev.jsonl")).documents
    summary = graphsum.Summarizer.load(run, min_out_len=4).summarize(documents)
    assert summary.sentences[0].sources


@pytest.mark.parametrize("flags", ["hierarchical", "dmca", "himap", "tan"], indirect=True)
def test_two_workers_make_the_updates_of_one(cli, flags, metrics, under_launcher, tmp_path):
    own = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "batch_size": 4}
    under_launcher("train.py", *flags(tmp_path / "two", **own))
    cli("train", *flags(tmp_path / "one", accumulate_steps=2, **own))
    one, two = ([line["loss"] for line in metrics(tmp_path / name)] for name in ("one", "two"))
    assert two == pytest.approx(one, rel=1e-3)
