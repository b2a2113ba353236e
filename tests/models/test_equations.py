"""Each equation has one home: change it there, and everything follows."""

import numpy as np
import paddle
import paddle.nn.functional as F
import pytest
from scipy.special import log_softmax

from graphsum import kernels
from graphsum.data.batching import batch_targets
from graphsum.data.example import Example
from graphsum.models.copying import Copier
from graphsum.models.graphsum import equations
from graphsum.models.graphsum.network import GraphSum
from graphsum.models.layers import Linear
from graphsum.models.weights import build_model
from graphsum.settings.job import Settings
from graphsum.text.loading import load_tokenizer
from graphsum.training.static import static_loss

pytestmark = pytest.mark.usefixtures("each_kernel_form")

TINY = {"hidden_size": 16, "num_attention_heads": 2, "max_para_num": 4, "initializer_range": 0.3}
TINY |= {"enc_word_layers": 1, "enc_graph_layers": 1, "dec_graph_layers": 2}
TINY |= {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "label_smooth_eps": 0}
SWAPS = {
    "gaussian_bias": lambda relation, sigma: 3 * paddle.log(relation + 0.05),
    "central_position": lambda query, w_p, u_p, count: 2 * paddle.tanh(u_p(w_p(query))).square(),
    "local_attention": lambda scores, beta: F.softmax(3 * scores) * beta.unsqueeze(-1),
}
MERGES = {
    "gated": lambda g, c, u_d: u_d(paddle.concat([F.sigmoid(c) * g, F.sigmoid(-c) * c], -1)),
    "clipped": lambda g, c, u_d: u_d(g.clip(max=0.2), c),
    "exchanged": lambda g, c, u_d: u_d(c, g),
    "doubled": lambda g, c, u_d: u_d(g * 2, c),
    "residual": lambda g, c, u_d: u_d(g, c) + g,
    "without u_d": lambda g, c, u_d: g + c,
}


@pytest.fixture
def build(newsroom):
    tokenizer, random = load_tokenizer(newsroom / "vocab.model"), np.random.default_rng(0)
    target = np.array([tokenizer.start_id, *random.integers(20, 60, 7), tokenizer.end_id])
    paragraphs = [random.integers(20, 60, length) for length in (5, 3, 6, 2)]
    example = Example("", paragraphs, {"similarity": random.random((4, 4), np.float32)}, target)

    def model_and_batch(network=build_model, **changes):
        settings = Settings(**TINY | changes)
        paddle.seed(0)
        model = network(settings.model, tokenizer)
        parts = model.read([example]), batch_targets([example], settings)
        return model, *(part.map(paddle.to_tensor) for part in parts)

    return model_and_batch


def losses(model, source, target, train=True):
    """Of one example: as training, scoring and decoding each compute it."""
    trained = []
    if train:
        trained = [
            float(static_loss(model, source, target)(source.values(), target.values()).sum())
        ]
    model.eval()
    with paddle.no_grad():
        scored = float(model.loss(source, target))
        model.prepare_for_decoding()
        decoding, decoded = model.encode(source), 0
        for token, label in zip(target.inputs.tolist()[0], target.labels.tolist()[0], strict=True):
            logits = decoding.step(paddle.to_tensor([[token]])).logits.numpy()[0, 0]
            decoded -= log_softmax(logits)[label]
            decoding.reorder(paddle.to_tensor([0]), None)
    return [*trained, scored, decoded]


@pytest.mark.parametrize(
    ("name", "only"),
    [
        ("gaussian_bias", {"graph_decoder": False}),
        ("gaussian_bias", {"graph_encoder": False}),
        ("central_position", {}),
        ("local_attention", {}),
    ],
)
@pytest.mark.slow
def test_training_scoring_and_decoding_follow_a_swapped_equation(build, monkeypatch, name, only):
    before = losses(*build(**only))
    monkeypatch.setattr(equations, name, SWAPS[name])
    after = losses(*build(**only))
    assert before == pytest.approx([before[0]] * 3, abs=1e-4)
    assert after == pytest.approx([after[0]] * 3, abs=1e-4)
    assert abs(after[0] - before[0]) > 5e-3


@pytest.mark.parametrize("edit", MERGES)
def test_decoding_follows_an_edited_merge(build, monkeypatch, edit):
    stock = losses(*build(), train=False)
    monkeypatch.setattr(equations, "merged_context", MERGES[edit])
    edited = losses(*build(), train=edit == "gated")
    assert edited == pytest.approx([edited[0]] * len(edited), abs=1e-4)
    assert abs(edited[0] - stock[0]) > 5e-3


def test_decoding_follows_a_replaced_output_map(build):
    class Squashed(Linear):
        def forward(self, states):
            return paddle.tanh(super().forward(states))

    model, source, target = build()
    model.decoder.layers[0].source_attention.token_output = Squashed(16, 16)
    scored, decoded = losses(model, source, target, train=False)
    assert decoded == pytest.approx(scored, abs=1e-4)


def test_a_subclass_can_replace_equation_6(build):
    class SquaredGamma(GraphSum):
        def local_attention(self, scores, beta):
            return F.softmax(scores).square() * beta.unsqueeze(-1)

    stock, edited = losses(*build(), train=False), losses(*build(SquaredGamma))
    assert edited == pytest.approx([edited[0]] * 3, abs=1e-4)
    assert abs(edited[0] - stock[0]) > 5e-3


def test_an_edit_that_only_records_gamma_sees_it_and_changes_nothing(build, monkeypatch):
    seen = []

    def recording(scores, beta):
        gamma = F.softmax(scores)
        seen.append(gamma.numpy())
        return gamma * beta.unsqueeze(-1)

    stock = losses(*build(), train=False)
    monkeypatch.setattr(equations, "local_attention", recording)
    assert losses(*build(), train=False) == pytest.approx(stock, abs=1e-4)
    assert len(seen) == 2 * (1 + 8)  # each layer, in scoring and at each step of decoding
    for gamma in seen:
        np.testing.assert_allclose(gamma[..., 1, :3].sum(-1), 1, atol=1e-5)  # it has three tokens


def test_the_stock_equations_take_the_fast_way(build, monkeypatch):
    """If this fails after equation 6 or 7 was reworded, reword its text in decoder.py too."""
    if kernels.is_fused():
        monkeypatch.delattr(kernels.portable.SegmentedMemory, "scores")
    model, source, target = build()
    trained = float(static_loss(model, source, target)(source.values(), target.values()).sum())
    model.prepare_for_decoding()
    monkeypatch.delattr(equations, "merged_context")
    with paddle.no_grad():
        logits = model.encode(source).step(paddle.to_tensor([[20]])).logits
    assert np.isfinite([trained, *logits.numpy().ravel()]).all()


@pytest.mark.slow
def test_training_scoring_and_decoding_follow_an_edited_copier(build, monkeypatch):
    stock = Copier.forward

    def copying_half(self, states, latest, memory):
        mixture = stock(self, states, latest, memory)
        copy = mixture.copy / mixture.copy.sum(-1, keepdim=True) / 2
        return mixture._replace(generate=paddle.full_like(mixture.generate, 0.5), copy=copy)

    before = losses(*build(copy_mechanism=True), train=False)
    monkeypatch.setattr(Copier, "forward", copying_half)
    after = losses(*build(copy_mechanism=True))
    assert after == pytest.approx([after[0]] * 3, abs=1e-4)
    assert abs(after[0] - before[0]) > 5e-3


@pytest.mark.parametrize("only", [{"graph_decoder": False}, {"graph_encoder": False}])
@pytest.mark.slow
def test_a_learned_bias_gets_its_gradient(build, monkeypatch, only):
    model, source, target = build(**only, hidden_act="gelu")  # smooth, for finite differences
    model.slope = model.create_parameter([2, 1, 1])  # one for each head
    monkeypatch.setattr(equations, "gaussian_bias", lambda relation, sigma: model.slope * relation)

    def loss_at(slopes):
        model.slope.set_value(np.float32(slopes).reshape(2, 1, 1))
        return float(model.loss(source, target))

    steps = 0.1 * np.eye(2)
    wanted = [(loss_at(1 + step) - loss_at(1 - step)) / 0.2 for step in steps]
    loss_at([1, 1])
    static_loss(model, source, target)(source.values(), target.values()).backward()
    assert min(np.abs(wanted)) > 1e-3
    assert model.slope.grad.numpy().ravel() == pytest.approx(wanted, rel=0.05)
