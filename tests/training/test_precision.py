"""Loss scaling. Paddle's scaler works only on a GPU, so it is told here that there is one."""

import math
from types import SimpleNamespace

import paddle
import pytest
from paddle import nn
from paddle.amp import grad_scaler

from graphsum.runtime.errors import UserError
from graphsum.settings.training import TrainingSettings
from graphsum.training.optimizer import Optimizer
from graphsum.training.precision import LossScaler, compute_dtype


@pytest.fixture
def on_a_gpu(monkeypatch):
    tracer = SimpleNamespace(_expected_place=SimpleNamespace(is_gpu_place=lambda: True))
    monkeypatch.setattr(grad_scaler, "_dygraph_tracer", lambda: tracer)
    monkeypatch.setattr(grad_scaler.amp_global_state(), "amp_dtype", "float16")


class TwoGroups(nn.Layer):
    def __init__(self):
        super().__init__()
        ones = nn.initializer.Constant(1.0)
        self.new, self.old = (self.create_parameter([2], default_initializer=ones) for _ in "ab")

    def pretrained_parameters(self):
        return {"old": self.old}

    def undecayed_parameters(self):
        return {}


def trained(marks, scaled=True, stored=None, **changes):
    """An update for each mark: "." is clean, and "n" or "o" overflows in that parameter."""
    settings = TrainingSettings(
        init_loss_scaling=8, incr_every_n_steps=3, decr_ratio=0.5, eps=1, **changes
    )
    model, scaler = TwoGroups(), LossScaler(settings, scaled)
    optimizer = Optimizer(model, settings)
    if stored:
        scaler.restore(stored)
    for mark in marks:
        new, old = (math.inf if mark == letter else 3.0 for letter in "no")
        scaler.scale((new * model.new.square() + old * model.old).sum()).backward()
        optimizer.step({"main": 0.1, "pretrained": 0.2}, scaler)
    return [*model.new.tolist(), *model.old.tolist()], scaler.stored()


@pytest.mark.usefixtures("on_a_gpu")
@pytest.mark.parametrize("optimizer", ["adam", "adamax", "adagrad"])
@pytest.mark.parametrize(("marks", "scale"), [("...", 16), ("..n..", 8), ("o.n", 8), (".no.", 4)])
def test_an_overflow_skips_the_whole_update_and_moves_the_scale(capsys, optimizer, marks, scale):
    weights, stored = trained(marks, optimizer=optimizer)
    clean, _ = trained("." * marks.count("."), scaled=False, optimizer=optimizer)
    assert weights == pytest.approx(clean, abs=1e-6)
    assert max(weights) < 1
    assert (stored["value"], capsys.readouterr().out) == (scale, "")


@pytest.mark.usefixtures("on_a_gpu")
def test_the_scale_resumes_and_can_be_fixed():
    assert trained("n..", stored=trained("....n")[1])[1] == trained("....nn..")[1]
    assert trained("nn....", use_dynamic_loss_scaling=False)[1]["value"] == 8


def test_bfloat16_needs_a_card_that_has_it(monkeypatch):
    settings = TrainingSettings(use_bf16=True)
    monkeypatch.setattr(paddle.amp, "is_bfloat16_supported", lambda: True)
    assert [compute_dtype(settings, on_gpu) for on_gpu in (True, False)] == ["bfloat16", "float32"]
    monkeypatch.setattr(paddle.amp, "is_bfloat16_supported", lambda: False)
    with pytest.raises(UserError, match="--use_fp16 true instead"):
        compute_dtype(settings, True)
