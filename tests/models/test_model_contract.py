"""What the trainer and the search rely on. A new system adds its lines to `VARIANTS`."""

from dataclasses import replace

import numpy as np
import paddle
import pytest
from scipy.special import log_softmax

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.base import Progress
from graphsum.checkpoints.loading import load_model
from graphsum.checkpoints.native import write_checkpoint
from graphsum.data.batching import batch_targets
from graphsum.data.example import Example
from graphsum.models.weights import build_model, get_weights
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve
from graphsum.settings.systems import SYSTEMS
from graphsum.text import load_tokenizer
from graphsum.training.static import static_loss
from graphsum.training.validation import sample_summary

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("each_kernel_form")]

TINY = {
    "hidden_size": 16,
    "embedding_size": 8,
    "num_attention_heads": 2,
    "max_para_num": 6,
    "initializer_range": 0.2,
    "enc_word_layers": 1,
    "enc_graph_layers": 1,
    "dec_graph_layers": 1,
    "pos_win": 1.0,
    "hidden_dropout_prob": 0,
    "attention_probs_dropout_prob": 0,
}
BERT = {
    "model_type": "roberta",
    "vocab_size": 200,
    "hidden_size": 12,
    "num_attention_heads": 3,
    "intermediate_size": 20,
    "num_hidden_layers": 2,
}
BART = {
    "model_name": "graphsum-bart",
    "encoder_config": BERT
    | {"model_type": "bart", "decoder_layers": 2, "max_position_embeddings": 16},
    **dict.fromkeys(["max_para_len", "max_tgt_len", "max_out_len"], 14),
}
VARIANTS = {
    "plain": {},
    "copying": {"copy_mechanism": True},
    "no_graph_encoder": {"graph_encoder": False},
    "no_graph_decoder": {"graph_decoder": False},
    "no_graph": {"graph_encoder": False, "graph_decoder": False},
    "own_output_weights": {"weight_sharing": False},
    "pretrained_encoder": {"encoder": "tiny", "encoder_config": BERT, "frozen_layers": 1},
    "bart": BART,
    "bart_with_closed_gates": BART | {"close_gates": True},
    "flat": {"model_name": "flat", "max_src_len": 20},
    "flat_pretrained": {"model_name": "flat", "encoder": "tiny", "encoder_config": BERT},
    "hierarchical": {"model_name": "hierarchical"},
    "dmca": {"model_name": "dmca", "max_src_len": 20, "block_size": 6, "dec_graph_layers": 3},
    "pointer": {"model_name": "pointer", "max_src_len": 20},
    "himap": {"model_name": "himap", "max_src_len": 20},
    "tan": {"model_name": "tan", "enc_word_layers": 2, "dec_graph_layers": 2},
    "tan_plain": {"model_name": "tan", "graph_attention": False, "distraction": False},
}
WITH_GRAPH = {"graphsum", "graphsum-bart"}
WITHOUT_GRAPH = {"no_graph", "bart_with_closed_gates"}
CLOSE = {"atol": 2e-5, "rtol": 1e-5}


class System:
    def __init__(self, name, tokenizer):
        self.name, self.tokenizer = name, tokenizer
        self.settings = Settings(**TINY | VARIANTS[name])
        paddle.seed(0)
        self.model = self.build()
        self.model.eval()

    def build(self):
        model = build_model(self.settings.model, self.tokenizer)
        for name, parameter in model.named_parameters():
            if name.endswith("gate"):
                parameter.set_value(paddle.rand(parameter.shape) + 1)
        return model

    def example(self, lengths, target_length=6, seed=0):
        """Few distinct ids, so that the summary often continues a phrase of the source."""
        random = np.random.default_rng([seed, *lengths])
        graph = random.random((len(lengths),) * 2, np.float32)
        body = random.integers(20, 24, target_length)
        body[2::3] = self.tokenizer.break_id
        target = np.array([self.tokenizer.start_id, *body, self.tokenizer.end_id])
        paragraphs = [random.integers(20, 24, length) for length in lengths]
        return Example("", paragraphs, {"similarity": graph}, target)

    def tensors(self, examples):
        parts = self.model.read(examples), batch_targets(examples, self.settings)
        return [part.map(paddle.to_tensor) for part in parts]

    def forced(self, *examples):
        with paddle.no_grad():
            return self.model.log_probs(*self.tensors(examples))[0].numpy()


@pytest.fixture(scope="module", params=VARIANTS)
def system(request, newsroom):
    return System(request.param, load_tokenizer(newsroom / "vocab.model"))


def test_every_system_has_a_variant():
    writers = SYSTEMS.keys() - {"graphsum-selector"}
    assert {Settings(**changes).model.model_name for changes in VARIANTS.values()} == writers


@paddle.no_grad()
def test_cached_decoding_equals_teacher_forcing_through_reorderings(system):
    examples = [system.example(lengths) for lengths in ([5, 2, 7], [3], [4, 4, 1, 6])]
    decoding, random, beams = (
        system.model.encode(system.tensors(examples)[0]),
        np.random.default_rng(0),
        3,
    )
    pasts = np.full((3, beams, 1), system.tokenizer.start_id)
    for step in range(7):
        logits, attention = decoding.step(paddle.to_tensor(pasts[..., -1].copy()))
        labels = random.integers(19, 24, (len(examples), beams, 1))
        labels[labels == 19] = system.tokenizer.break_id
        cached = np.take_along_axis(log_softmax(logits.numpy(), -1), labels, -1)
        pasts = np.concatenate([pasts, labels], -1)
        for row, example in enumerate(examples):
            forced = system.forced(*(replace(example, target=past) for past in pasts[row]))
            np.testing.assert_allclose(cached[row, :, 0], forced[:, -1], **CLOSE)
            evidence = attention.numpy()[row, :, : len(example.paragraphs)]
            np.testing.assert_allclose(evidence.sum(-1), 1, **CLOSE)

        left = {2: [0, 2], 4: [1]}.get(step)
        rows = np.array(left or range(len(examples)))
        parents = rows[:, None] * beams + random.integers(0, beams, (len(rows), beams))
        decoding.reorder(paddle.to_tensor(parents.ravel()), left and paddle.to_tensor(left))
        pasts, examples = pasts.reshape(-1, step + 2)[parents], [examples[row] for row in rows]


def test_later_tokens_change_nothing(system):
    example = system.example([5, 3])
    other = replace(example, target=np.append(example.target[:4], [30, 31, 32, 33]))
    first, second = system.forced(example)[0], system.forced(other)[0]
    np.testing.assert_allclose(first[:3], second[:3], **CLOSE)
    assert np.abs(first[3:] - second[3:]).min() > 1e-4


def test_padding_and_batch_mates_change_nothing(system):
    small, large = system.example([2, 1], 3), system.example([9, 4, 7, 1, 5], 8)
    together = system.forced(large, small)
    np.testing.assert_allclose(together[0], system.forced(large)[0], **CLOSE)
    np.testing.assert_allclose(together[1, :4], system.forced(small)[0], **CLOSE)
    losses = [
        float(system.model.loss(*system.tensors(x))) for x in ([small], [large], [small, large])
    ]
    assert losses[0] + losses[1] == pytest.approx(losses[2], rel=1e-5)


def test_the_static_graph_gives_the_eager_loss_and_gradients_for_any_shape(system):
    model = system.build()
    if not model.traceable:
        pytest.skip("it trains without a static graph")
    batches = [
        system.tensors([system.example(lengths, target_length) for lengths in clusters])
        for clusters, target_length in (
            ([[1]], 0),
            ([[5, 2], [1, 7, 3]], 6),
            ([[6]], 3),
            ([[1, 1]] * 3, 1),
        )
    ]
    static = static_loss(model, *batches[0])

    def with_gradients(loss):
        model.clear_gradients()
        loss.backward()
        return [loss.numpy(), *(p.grad.numpy() for p in model.parameters() if not p.stop_gradient)]

    for source, target in batches:
        got = with_gradients(static(source.values(), target.values()))
        for value, want in zip(got, with_gradients(model.loss(source, target)), strict=True):
            np.testing.assert_allclose(value, want, atol=1e-4, rtol=1e-4)


def test_a_sample_of_a_model_in_training_repeats(system):
    example = system.example([5, 3, 4])
    system.model.train()
    first, second = (sample_summary(system.model, example, 4) for _ in range(2))
    assert first == second is not None


def test_the_graph_matters_to_the_systems_that_read_it(system):
    example = system.example([5, 3, 4, 2, 6, 3])
    other = replace(example, graphs={"similarity": np.eye(6, dtype=np.float32)})
    reads_graph = (
        system.settings.model.model_name in WITH_GRAPH and system.name not in WITHOUT_GRAPH
    )
    change = np.abs(system.forced(example) - system.forced(other)).max()
    assert change > 1e-3 if reads_graph else change == 0


def test_the_probabilities_of_all_next_ids_sum_to_one(system):
    example = system.example([5, 3])
    start = example.target[:4]
    every = [replace(example, target=np.append(start, i)) for i in range(system.tokenizer.size)]
    assert np.exp(system.forced(*every)[:, -1]).sum() == pytest.approx(1, abs=1e-4)


def test_a_saved_model_comes_back_the_same(system, tmp_path):
    weights, recipe = get_weights(system.model), system.settings.recipe()
    write_checkpoint(tmp_path / "saved", weights, {}, recipe, system.tokenizer, Progress(), {}, {})
    checkpoint = open_checkpoint(tmp_path / "saved")
    loaded = load_model(
        checkpoint, resolve(Settings, {}, checkpoint.settings).model, system.tokenizer
    )
    batch = system.tensors([system.example([5, 3])])
    assert float(loaded.loss(*batch)) == float(system.model.loss(*batch))


def test_every_layer_bears_on_the_loss(system):
    """Hi-MAP's ranker and the Hierarchical Transformer's global layer among them."""
    model = system.build()
    model.loss(*system.tensors([system.example([5, 3, 4, 2])])).backward()
    matrices = {k: v for k, v in model.named_parameters() if v.ndim == 2 and not v.stop_gradient}
    unused = [k for k, v in matrices.items() if v.grad is None or not v.grad.numpy().any()]
    assert unused == []


def test_decay_spares_norms_gates_and_the_biases_of_linear_maps(system):
    names = [name for name, _ in system.model.named_parameters()]
    spared = [name for name in names if name.endswith((".bias", "norm.weight", "gate"))]
    assert list(system.model.undecayed_parameters()) == spared
